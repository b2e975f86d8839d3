import { devDependencies } from '../../package.json';

/** DuckDB's wasm, gzipped, in the site's folder `sql`. Hosts would unpack a name that ends in `.gz`. */
export const ENGINE_FILE = `duckdb-${devDependencies['@duckdb/duckdb-wasm']}.bin`;
