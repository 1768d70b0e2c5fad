import type { Monaco, MonacoEditor, monacoTypes } from '@grafana/ui';

import { variableChoices } from '../fields/pickers';
import type { DataSource } from '../source/DataSource';
import { macros } from '../source/macros';
import { quote, unquote } from './identifiers';

interface Suggestion {
  label: string;
  kind: 'Module' | 'Struct' | 'Field' | 'Function' | 'Variable' | 'Keyword';
  detail?: string;
  snippet?: string;
}

const keywords = [
  'SELECT',
  'DISTINCT',
  'AS',
  'FROM',
  'WHERE',
  'AND',
  'IN',
  'GROUP BY',
  'ORDER BY',
  'DESC',
  'PER PARTITION LIMIT',
  'LIMIT',
  'ALLOW FILTERING',
];

const identifier = String.raw`(?:"(?:[^"]|"")+"|\w+)`;
const tableBeingTyped = new RegExp(String.raw`\bFROM\s+(?:(${identifier})\.)?\w*$`, 'i');
const tableNamed = new RegExp(String.raw`\bFROM\s+(?:(${identifier})\.)?(${identifier})`, 'i');

export function completionProvider(
  monaco: Monaco,
  editor: MonacoEditor,
  source: () => DataSource
): monacoTypes.languages.CompletionItemProvider {
  return {
    triggerCharacters: ['.', '$', '{'],
    async provideCompletionItems(model, position) {
      if (model !== editor.getModel()) {
        return undefined; // a provider is asked by every editor of its language
      }
      const text = model.getValue();
      const before = text.slice(0, model.getOffsetAt(position));
      const line = model.getLineContent(position.lineNumber);
      const word = /(\$\{?)?\w*$/.exec(line.slice(0, position.column - 1))?.[0] ?? '';
      const braced = word.startsWith('${');
      const closed = braced && line[position.column - 1] === '}'; // the editor adds the closing brace by itself
      const range = monaco.Range.fromPositions(position.delta(0, -word.length), position.delta(0, closed ? 1 : 0));
      const suggestions = word.startsWith('$')
        ? dollarSuggestions(braced)
        : await nameSuggestions(source(), text, before);
      return {
        suggestions: suggestions.map(({ label, kind, detail, snippet }) => ({
          label,
          // A quoted name is found without its quote, and names come before keywords.
          filterText: label.replace(/^"/, ''),
          sortText: `${kind === 'Keyword' ? 1 : 0}${label}`,
          detail,
          range,
          kind: monaco.languages.CompletionItemKind[kind],
          insertText: snippet ?? label,
          insertTextRules: snippet ? monaco.languages.CompletionItemInsertTextRule.InsertAsSnippet : undefined,
        })),
      };
    },
  };
}

function dollarSuggestions(braced: boolean): Suggestion[] {
  if (braced) {
    return variableChoices().map((name) => ({ label: `\${${name.slice(1)}}`, kind: 'Variable' }));
  }
  return [
    ...macros.map(({ name, args, detail }): Suggestion => ({
      label: `$${name}`,
      kind: 'Function',
      detail,
      snippet: `\\$${name}${args}`,
    })),
    ...variableChoices().map((label): Suggestion => ({ label, kind: 'Variable' })),
  ];
}

async function nameSuggestions(
  { resources, defaultKeyspace }: DataSource,
  text: string,
  before: string
): Promise<Suggestion[]> {
  // A half-typed name is no error: there is just nothing to suggest under it.
  const orNothing = <T>(names: Promise<T[]>) => names.catch((): T[] => []);

  const typing = tableBeingTyped.exec(before);
  if (typing) {
    const keyspace = unquote(typing[1]) ?? defaultKeyspace;
    const [keyspaces, tables] = await Promise.all([
      typing[1] ? [] : orNothing(resources.keyspaces()),
      keyspace ? orNothing(resources.tables(keyspace)) : [],
    ]);
    return [
      ...keyspaces.map((name): Suggestion => ({ label: quote(name), kind: 'Module', detail: 'keyspace' })),
      ...tables.map((name): Suggestion => ({ label: quote(name), kind: 'Struct', detail: 'table' })),
    ];
  }
  const named = tableNamed.exec(text);
  const columns = named
    ? await orNothing(resources.columns(unquote(named[1]) ?? defaultKeyspace, unquote(named[2])))
    : [];
  return [
    ...columns.map(({ name, type }): Suggestion => ({ label: quote(name), kind: 'Field', detail: type })),
    ...keywords.map((label): Suggestion => ({ label, kind: 'Keyword' })),
  ];
}
