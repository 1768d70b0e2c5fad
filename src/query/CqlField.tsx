import { CodeEditor, type Monaco, type MonacoEditor } from '@grafana/ui';
import { useLayoutEffect, useRef } from 'react';

import type { Bound } from '../fields/bind';
import { Note } from '../fields/layout';
import type { DataSource } from '../source/DataSource';
import { completionProvider } from './completion';

export function CqlField(props: Bound<string> & { source: DataSource }) {
  const { value = '', onChange } = props;
  // Monaco keeps the handlers that it was given when it mounted.
  const latest = useRef(props);
  useLayoutEffect(() => {
    latest.current = props;
  });
  const onMount = (editor: MonacoEditor, monaco: Monaco) => {
    const provider = completionProvider(monaco, editor, () => latest.current.source);
    const completion = monaco.languages.registerCompletionItemProvider('sql', provider);
    editor.onDidDispose(() => completion.dispose());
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
      <Note>Ctrl+Enter runs the statement. Ctrl+Space suggests names, and $ macros and variables.</Note>
    </>
  );
}
