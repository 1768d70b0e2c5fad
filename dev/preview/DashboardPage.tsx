import { type CoreApp, rangeUtil } from '@grafana/data';
import { locationService } from '@grafana/runtime';
import { Button, IconButton, Stack, TimeRangeInput } from '@grafana/ui';
import { useEffect, useState } from 'react';
import { skip } from 'rxjs';

import { AnnotationEdit, PanelEdit, VariableEdit } from './editors';
import type { Dashboard, Panel, Variable } from './model';
import { PanelView } from './PanelView';
import type { Plugin } from './plugin';
import { makeScene, type Scene, useData } from './run';
import { VariablePicker } from './VariablePicker';

interface Editing {
  of: 'panel' | 'variable' | 'annotation';
  index: number;
}

interface Props {
  plugin: Plugin;
  initial: Dashboard;
  /** An editor that is open from the start, and cannot be left. */
  editing?: Editing;
  app: CoreApp;
}

/** A dashboard whose queries can be edited. Nothing is saved. */
export function DashboardPage({ plugin, initial, editing: first, app }: Props) {
  // The panels are kept apart, since a change to one must not run the variables and the other panels again.
  const [panels, setPanels] = useState(initial.panels);
  const [dashboard, setDashboard] = useState<Omit<Dashboard, 'panels'>>(initial);
  const [editing, setEditing] = useState(first);
  const [scene, setScene] = useState<Scene>();
  useEffect(() => {
    let current = true;
    void makeScene(plugin.source, dashboard).then((made) => current && setScene(made));
    return () => {
      current = false;
    };
  }, [plugin, dashboard]);
  useEffect(() => {
    // The import dialog moves the time range through the address.
    const moves = locationService
      .getLocationObservable()
      .pipe(skip(1))
      .subscribe(() => {
        const { from, to } = Object.fromEntries(locationService.getSearch());
        setDashboard((old) => (from && to ? { ...old, time: { from, to } } : old));
      });
    return () => moves.unsubscribe();
  }, []);
  useEffect(() => {
    if (dashboard.refresh && !editing) {
      const timer = setTimeout(() => setDashboard({ ...dashboard }), rangeUtil.intervalToMs(dashboard.refresh));
      return () => clearTimeout(timer);
    }
  }, [dashboard, editing]);
  if (!scene) {
    return null;
  }

  const variables = dashboard.templating?.list ?? [];
  const annotations = dashboard.annotations?.list ?? [];
  const setVariable = (i: number) => (variable: Variable) =>
    setDashboard({ ...dashboard, templating: { list: variables.with(i, variable) } });
  const { of, index = 0 } = editing ?? {};
  const [panel, variable, annotation] = [panels[index], variables[index], annotations[index]];
  return (
    <Stack direction="column">
      <Stack wrap="wrap" alignItems="flex-end">
        {variables.map((shown, i) => (
          <VariablePicker
            scene={scene}
            queries={panels.flatMap(({ targets = [] }) => targets)}
            key={shown.name}
            variable={shown}
            state={scene.variables[i]}
            onChange={setVariable(i)}
            onEdit={() => setEditing({ of: 'variable', index: i })}
          />
        ))}
        {annotations.map(
          ({ name, builtIn }, i) =>
            !builtIn && (
              <Button
                key={name}
                variant="secondary"
                icon="comment-alt"
                onClick={() => setEditing({ of: 'annotation', index: i })}
              >
                {name}
              </Button>
            )
        )}
        <span style={{ flexGrow: 1 }} />
        <div>
          <TimeRangeInput
            value={scene.range}
            timeZone={scene.timezone}
            onChange={({ raw }) => setDashboard({ ...dashboard, time: raw })}
            hideTimeZone
            isReversed={false}
          />
        </div>
        <Button variant="secondary" icon="sync" aria-label="Refresh" onClick={() => setDashboard({ ...dashboard })} />
        {editing && !first && <Button onClick={() => setEditing(undefined)}>Back to dashboard</Button>}
      </Stack>
      {of === 'panel' && panel && (
        <PanelEdit
          key={index}
          {...{ plugin, scene, app }}
          value={panel}
          onChange={(next) => setPanels(panels.with(index, next))}
        />
      )}
      {of === 'variable' && variable && (
        <VariableEdit key={index} {...{ plugin, scene }} value={variable} onChange={setVariable(index)} />
      )}
      {of === 'annotation' && annotation && (
        <AnnotationEdit
          key={index}
          {...{ plugin, scene }}
          value={annotation}
          onChange={(next) => setDashboard({ ...dashboard, annotations: { list: annotations.with(index, next) } })}
        />
      )}
      {of !== 'panel' && (
        <div className="grid">
          {panels.map(
            (shown, i) =>
              shown.targets && (
                <Tile key={i} panel={shown} scene={scene} onEdit={() => setEditing({ of: 'panel', index: i })} />
              )
          )}
        </div>
      )}
    </Stack>
  );
}

function Tile({ panel, scene, onEdit }: { panel: Panel; scene: Scene; onEdit: () => void }) {
  const { x, y, w, h } = panel.gridPos;
  const data = useData(scene, panel.targets, panel.timeFrom);
  return (
    <div style={{ gridArea: `${y + 1} / ${x + 1} / span ${h} / span ${w}` }}>
      <PanelView
        {...{ panel, scene, data }}
        actions={<IconButton name="pen" tooltip={`Edit ${panel.title}`} onClick={onEdit} />}
      />
    </div>
  );
}
