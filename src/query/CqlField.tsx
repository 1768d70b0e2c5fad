import { CodeEditor, type Monaco, type MonacoEditor } from '@grafana/ui';

import { useLatest } from '../fields/async';
import type { Bound } from '../fields/bind';
import { Note } from '../fields/layout';
import type { DataSource } from '../source/DataSource';
import { completionProvider } from './completion';

export function CqlField(props: Bound<string> & { source: DataSource }) {
  const { value = '', onChange } = props;
  // Monaco keeps the handlers that it was given when it mounted.
  const latest = useLatest(props);
  const onMount = (editor: MonacoEditor, monaco: Monaco) => {
    const provider = completionProvider(monaco, editor, () => latest.current.source);
    const completion = monaco.languages.registerCompletionItemProvider('sql', provider);
    editor.onDidDispose(() => completion.dispose());
    // Enter starts a new line, unless the user asked for suggestions or moved among them.
    editor.onKeyDown(({ keyCode, ctrlKey }) => {
      const { Enter, Space, UpArrow, DownArrow } = monaco.KeyCode;
      const choosing = keyCode === UpArrow || keyCode === DownArrow || (ctrlKey && keyCode === Space);
      if (keyCode !== Enter) {
        editor.updateOptions({ acceptSuggestionOnEnter: choosing ? 'on' : 'off' });
      }
    });
    // Not addCommand, whose keys would reach only the newest editor on the page.
    editor.addAction({
      id: 'run-query',
      label: 'Run query',
      keybindings: [monaco.KeyMod.CtrlCmd | monaco.KeyCode.Enter],
      run: () => latest.current.onChange(editor.getValue()),
    });
  };
  return (
    <>
      <CodeEditor
        language="sql"
        value={value}
        height={140}
        showLineNumbers
        showMiniMap={false}
        wordWrap
        monacoOptions={{ ariaLabel: 'CQL', scrollBeyondLastLine: false, wordBasedSuggestions: false }}
        onEditorDidMount={onMount}
        onBlur={(text) => text !== value && onChange(text)}
      />
      <Note>
        Ctrl+Enter runs the statement. Ctrl+Space suggests names, $ suggests macros and variables, and Tab takes one.
      </Note>
    </>
  );
}
