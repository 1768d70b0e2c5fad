import type { CoreApp, CustomVariableSupport } from '@grafana/data';
import type { DataQuery } from '@grafana/schema';
import { useTheme2 } from '@grafana/ui';
import { type PropsWithChildren, useState } from 'react';

import type { Annotation, Panel, Variable } from './model';
import { PanelView } from './PanelView';
import type { Plugin, Source } from './plugin';
import { type Scene, useData } from './run';

interface Props<T> {
  plugin: Plugin;
  scene: Scene;
  value: T;
  onChange: (value: T) => void;
}

export function PanelEdit({
  plugin: { source, components },
  scene,
  value: panel,
  onChange,
  app,
}: Props<Panel> & { app: CoreApp }) {
  const { QueryEditor } = components;
  const targets = panel.targets ?? [];
  // As in Grafana, a change to a query does nothing until the editor asks for a run.
  const [runs, setRuns] = useState(0);
  const [ran, setRan] = useState({ runs, targets });
  if (ran.runs !== runs) {
    setRan({ runs, targets: [...targets] });
  }
  const data = useData(scene, ran.targets, panel.timeFrom);
  return (
    <>
      <div style={{ height: 300 }}>
        <PanelView {...{ panel, scene, data }} />
      </div>
      {targets.map((query, i) => (
        <EditorBox key={query.refId} name={`Query ${query.refId}`} saved={query}>
          {QueryEditor && (
            <QueryEditor
              {...{ query, data, app }}
              datasource={source}
              range={scene.range}
              onChange={(changed) => onChange({ ...panel, targets: targets.with(i, changed) })}
              onRunQuery={() => setRuns((n) => n + 1)}
            />
          )}
        </EditorBox>
      ))}
    </>
  );
}

const runsOnChange = () => undefined;

export function VariableEdit({ plugin: { source }, value: variable, onChange }: Props<Variable>) {
  const { editor: Editor } = source.variables as CustomVariableSupport<Source, DataQuery>;
  return (
    <EditorBox name={`Variable ${variable.name}`} saved={variable.query}>
      <Editor
        datasource={source}
        query={variable.query as DataQuery}
        onChange={(query) => onChange({ ...variable, query })}
        onRunQuery={runsOnChange}
      />
    </EditorBox>
  );
}

export function AnnotationEdit({ plugin: { source }, value: annotation, onChange }: Props<Annotation>) {
  const Editor = source.annotations?.QueryEditor;
  const query = annotation.target ?? { refId: 'Anno', ...source.annotations?.getDefaultQuery?.() };
  return (
    <EditorBox name={`Annotation ${annotation.name}`} saved={query}>
      {Editor && (
        <Editor
          datasource={source}
          query={query}
          onChange={(target) => onChange({ ...annotation, target })}
          onRunQuery={runsOnChange}
        />
      )}
    </EditorBox>
  );
}

/** Frames an editor. Tests read what it would save from data-saved. */
export function EditorBox({ name, saved, children }: PropsWithChildren<{ name: string; saved?: unknown }>) {
  const { colors, spacing } = useTheme2();
  return (
    <section
      aria-label={name}
      data-saved={JSON.stringify(saved)}
      style={{ padding: spacing(1), background: colors.background.primary, border: `1px solid ${colors.border.weak}` }}
    >
      {children}
    </section>
  );
}
