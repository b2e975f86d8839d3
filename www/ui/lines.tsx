const TAB = '    ';

/** Text whose own lines matter, such as a stack trace in an argument. Anywhere else a line feed is shown escaped. */
export const Lines = ({ text }: { text: string }) => (
  <>{text.split(/\r?\n/).map((line, index) => [index > 0 && <br key="break" />, line.replaceAll('\t', TAB)])}</>
);
