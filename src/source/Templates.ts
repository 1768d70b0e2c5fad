import type { ScopedVars } from '@grafana/data';
import type { TemplateSrv } from '@grafana/runtime';

import { type List, toList } from './loose';
import { macros } from './macros';

const maxCombinations = 100_000;

type Escape = (value: string) => string;

const asItIs: Escape = (value) => value;

/** Fills dashboard variables into texts, in each of the ways that keep their values whole. */
export class Templates {
  constructor(
    private readonly service: TemplateSrv,
    private readonly scope: ScopedVars = {}
  ) {}

  /** One text, in which several values are joined by commas. */
  text(template: string): string {
    return this.service.replace(template, this.scope, 'csv');
  }

  /** One text for each combination of the values of each template's variables. */
  list(templates: List, escape = asItIs): string[] {
    return toList(templates).flatMap((template) => {
      const { marked, slots } = this.mark(template, escape);
      let texts = [marked];
      for (const [slot, values] of slots) {
        if (texts.length * values.length > maxCombinations) {
          throw new Error(`${template} stands for more than ${maxCombinations} names: select fewer values, or use *`);
        }
        texts = texts.flatMap((text) => values.map((value) => text.split(slot).join(value)));
      }
      return texts;
    });
  }

  /** How many of the templates' variables have several values. */
  multiples(templates: List): number {
    const slots = toList(templates).flatMap((template) => [...this.mark(template, asItIs).slots.values()]);
    return slots.filter((values) => values.length > 1).length;
  }

  /** The values of the variables that a statement names. The back end binds them. */
  valuesIn(statement: string): Record<string, string[]> {
    const variables: Record<string, string[]> = {};
    for (const name of namesIn(statement)) {
      const reference = `\${${name}}`;
      const values = this.list(reference);
      if (values[0] !== reference && !macros.some((macro) => macro.name === name)) {
        variables[name] = values;
      }
    }
    return variables;
  }

  /** The texts that the templates' variables show for their present values, where those differ. */
  texts(templates: List): Record<string, string> {
    const names = namesIn(toList(templates).join(' '));
    const values = new Set(this.list(templates));
    const options = this.service
      .getVariables()
      .flatMap((variable) => (names.includes(variable.name) && 'options' in variable ? variable.options : []))
      .map(({ value, text }) => [String(value), String(text)] as const);
    const wanted = (value: string) => value !== '$__all' && (values.has(value) || values.has('*'));
    return Object.fromEntries(options.filter(([value, text]) => wanted(value) && text !== value));
  }

  /** A CQL2 filter, in which a variable becomes literals, or part of the string that it stands in. */
  filter(filter: string): string {
    const escape = (value: string) => value.replaceAll("'", "''");
    const literal = (value: string) => (/^-?(0|[1-9]\d*)(\.\d+)?$/.test(value) ? value : `'${escape(value)}'`);
    const literals = (value: List) => toList(value).map(literal).join(', ');
    return filter
      .split(/('(?:[^']|'')*')/)
      .map((part, i) =>
        i % 2 === 1 ? this.list(part, escape).join(', ') : this.service.replace(part, this.scope, literals)
      )
      .join('');
  }

  /** Puts a mark in the place of each variable, and gives the values for each mark. */
  private mark(template: string, escape: Escape) {
    const slots = new Map<string, string[]>();
    const replace = (text: string, spell: Escape, prefix = '') =>
      this.service.replace(text, this.scope, (value: List, variable?: { name?: string }) => {
        const slot = `\0${prefix}${variable?.name ?? slots.size}\0`;
        slots.set(slot, toList(value).map(spell));
        return slot;
      });
    // Grafana would join the values of a raw variable. Here raw only means that they are not escaped.
    const withoutRaw = template.replace(/\$\{([\w.]+):raw\}/g, (_, name: string) =>
      replace(`\${${name}}`, asItIs, 'raw:')
    );
    return { marked: replace(withoutRaw, escape), slots };
  }
}

function namesIn(text: string): string[] {
  const matches = [...text.matchAll(/\$(\w+)|(?:\$\{|\[\[)([\w.]+)/g)];
  return [...new Set(matches.map((match) => match[1] ?? match[2] ?? ''))];
}
