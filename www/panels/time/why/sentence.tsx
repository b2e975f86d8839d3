/** No line ends between a figure and its unit. */
export const Sentence = ({ text }: { text: string }) => (
  <>
    {text.split(/(\d[\d.,]* (?:[nµm]?s|[KMG]i?B)\b)/).map((part, index) =>
      index % 2 ? (
        <span key={index} class="amount">
          {part}
        </span>
      ) : (
        part
      ),
    )}
  </>
);
