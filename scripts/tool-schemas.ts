// Writes a JSON Schema for the options of each question, from the types that the core declares. The MCP server reads it.
import { readFileSync, writeFileSync } from 'node:fs';
import { type ESTree, parseSync } from 'vite';
import type { Schema } from '../cli/mcp/schema.ts';

type Declaration = ESTree.TSInterfaceDeclaration | ESTree.TSTypeAliasDeclaration;

const PRIMITIVES: Record<string, string> = {
  TSStringKeyword: 'string',
  TSNumberKeyword: 'number',
  TSBooleanKeyword: 'boolean',
};

const nameOf = (node: ESTree.Node) => ('name' in node ? String(node.name) : 'value' in node ? String(node.value) : '');
const isNothing = ({ type }: ESTree.TSType) => type === 'TSNullKeyword' || type === 'TSUndefinedKeyword';

class Declarations {
  readonly #byName = new Map<string, Declaration>();
  /** By the offset of what they stand before. */
  readonly #comments = new Map<number, string>();

  constructor(path: string) {
    const text = readFileSync(path, 'utf8');
    const { program, comments } = parseSync(path, text);
    for (const statement of program.body) {
      const declared = statement.type === 'ExportNamedDeclaration' ? statement.declaration : undefined;
      if (declared?.type === 'TSInterfaceDeclaration' || declared?.type === 'TSTypeAliasDeclaration') {
        this.#byName.set(declared.id.name, declared);
      }
    }
    for (const { value, end } of comments) {
      this.#comments.set(end + text.slice(end).search(/\S/), value.replace(/\s*^\s*\*\s?/gm, ' ').trim());
    }
  }

  #declaration(name: string): Declaration {
    const declared = this.#byName.get(name);
    if (!declared) throw new Error(`the type ${name} is not declared`);
    return declared;
  }

  /** Those of an interface, after those of the ones that it extends. */
  members(name: string): ESTree.TSPropertySignature[] {
    const declared = this.#declaration(name);
    if (declared.type !== 'TSInterfaceDeclaration') throw new Error(`${name} is no interface`);
    const inherited = declared.extends.flatMap(({ expression }) => this.members(nameOf(expression)));
    return [...inherited, ...declared.body.body.filter((member) => member.type === 'TSPropertySignature')];
  }

  named(name: string): Schema {
    const declared = this.#declaration(name);
    return declared.type === 'TSTypeAliasDeclaration'
      ? this.of(declared.typeAnnotation)
      : this.#record(this.members(name));
  }

  /** What may be null may be left out, which is all that a caller needs to know. */
  #record(members: ESTree.TSSignature[]): Schema {
    const [properties, required] = [{} as Record<string, Schema>, [] as string[]];
    for (const member of members) {
      if (member.type !== 'TSPropertySignature' || !member.typeAnnotation) continue;
      const [name, type] = [nameOf(member.key), member.typeAnnotation.typeAnnotation];
      properties[name] = { ...this.of(type), description: this.#comments.get(member.start) };
      if (!member.optional && !(type.type === 'TSUnionType' && type.types.some(isNothing))) required.push(name);
    }
    return { type: 'object', properties, required, additionalProperties: false };
  }

  #union(types: ESTree.TSType[]): Schema {
    const each = types.filter((type) => !isNothing(type)).map((type) => this.of(type));
    const words = each.flatMap((schema) => schema.enum ?? []);
    const choices = [
      ...(words.length > 0 ? [{ type: 'string', enum: words }] : []),
      ...each.filter((schema) => !schema.enum),
    ];
    return choices.length === 1 ? (choices[0] as Schema) : { anyOf: choices };
  }

  of(node: ESTree.TSType): Schema {
    switch (node.type) {
      case 'TSTypeReference':
        return this.named(nameOf(node.typeName));
      case 'TSTypeLiteral':
        return this.#record(node.members);
      case 'TSUnionType':
        return this.#union(node.types);
      case 'TSParenthesizedType':
        return this.of(node.typeAnnotation);
      case 'TSArrayType':
        return { type: 'array', items: this.of(node.elementType) };
      case 'TSTupleType': {
        const [types, count] = [node.elementTypes as ESTree.TSType[], node.elementTypes.length];
        const kinds = new Map(types.map((type) => [JSON.stringify(this.of(type)), type]));
        return { type: 'array', items: this.#union([...kinds.values()]), minItems: count, maxItems: count };
      }
      case 'TSLiteralType':
        return { type: 'string', enum: [nameOf(node.literal)] };
      default:
        // Of any other type the schema says nothing, and the core checks the value.
        return { type: PRIMITIVES[node.type] };
    }
  }
}

export function writeToolSchemas(): void {
  const core = new Declarations('pkg/tideroot.d.ts');
  const schemas: Record<string, Schema> = { sql: new Declarations('client/sql/types.ts').named('SqlOptions') };
  for (const { key, typeAnnotation } of core.members('Commands')) {
    const entry = typeAnnotation?.typeAnnotation;
    const [options] = entry?.type === 'TSTypeLiteral' ? entry.members : [];
    if (options?.type !== 'TSPropertySignature' || !options.typeAnnotation)
      throw new Error(`${nameOf(key)} has no options`);
    schemas[nameOf(key)] = core.of(options.typeAnnotation.typeAnnotation);
  }
  writeFileSync('lib/tool-schemas.json', JSON.stringify(schemas));
}
