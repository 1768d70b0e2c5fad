export interface Option {
  value: string;
  /** By default, the value. */
  label?: string;
  description?: string;
  /** Other texts that mean this option when typed, in any case. */
  aliases?: string[];
}

export type Choice = string | Option;

/** A fixed list, a list that is loaded when the menu opens, or a search that runs as the user types. */
export type Choices = Choice[] | { load: () => Promise<Choice[]> } | ((search: string) => Promise<Choice[]>);

/** A menu shows no more than this, and asks for a narrower search. */
export const maxOptions = 500;

export function toOption(choice: Choice): Option {
  return typeof choice === 'string' ? { value: choice } : choice;
}

export function labelOf({ label, value }: Option): string {
  return label ?? value;
}

/** The options that hold every word of the search, in any order. Those that hold them in their name come first. */
export function matching(options: Option[], search: string): Option[] {
  const words = search.toLowerCase().split(/\s+/);
  const holds = (texts: string[]) => words.every((word) => texts.some((text) => text.toLowerCase().includes(word)));
  const names = (option: Option) => [option.value, labelOf(option), ...(option.aliases ?? [])];
  const named = options.filter((option) => holds(names(option)));
  const described = options.filter((option) => holds([...names(option), option.description ?? '']));
  return [...new Set([...named, ...described])];
}

/** The value that typed text stands for. Where only options will do, it is enough that one alone matches. */
export function meaningOf(text: string, options: Option[], custom: boolean): string | undefined {
  const same = (other: string) => other.toLowerCase() === text.toLowerCase();
  const exact =
    options.find(({ value }) => value === text) ??
    options.find(({ label, aliases }) => label === text || aliases?.some(same));
  if (exact || custom) {
    return exact?.value ?? text;
  }
  const matches = matching(options, text);
  const meant = matches.find((option) => same(option.value) || same(labelOf(option)));
  return (meant ?? (matches.length === 1 ? matches[0] : undefined))?.value;
}
