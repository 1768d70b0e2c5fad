import { FieldType, getFieldDisplayValues } from '@grafana/data';
import { LegendDisplayMode } from '@grafana/schema';
import * as ui from '@grafana/ui';
import { type PropsWithChildren, useLayoutEffect, useState } from 'react';
import { createPortal } from 'react-dom';

import { Bars } from './Bars';
import { numbersOf, type VisualProps } from './frames';
import { Places } from './Places';
import { Logs, Table } from './tables';
import { Timeline } from './Timeline';

/** Draws frames as the panel's type asks, or as their own shape allows. */
export function Visual({ type, ...props }: VisualProps & { type: string }) {
  const { frames } = props;
  const shaped = (types: string) => frames.every(({ fields }) => fields.map((field) => field.type).join() === types);
  if (type === 'table') {
    return <Table {...props} />;
  }
  if (type === 'logs' || frames[0]?.meta?.preferredVisualisationType === 'logs') {
    return <Logs {...props} />;
  }
  if (type === 'barchart' || type === 'bargauge') {
    return <Bars {...props} />;
  }
  if (type === 'state-timeline' || shaped('time,string')) {
    return <Timeline {...props} />;
  }
  if (frames.some((frame) => numbersOf(frame, 'latitude').length > 0)) {
    return <Places {...props} />;
  }
  if (type === 'stat' || type === 'gauge' || (shaped('time,number') && frames.every(({ length }) => length === 1))) {
    return <Stats {...props} />;
  }
  return shaped('time,number') ? <Graph {...props} /> : <Table {...props} />;
}

function Graph({ frames, annotations, range, timezone, width, height }: VisualProps) {
  const legend = { showLegend: true, displayMode: LegendDisplayMode.List, placement: 'bottom' as const, calcs: [] };
  const [from, span] = [range.from.valueOf(), range.to.diff(range.from)];
  const share = (time: number) => `${(100 * Math.max(0, time - from)) / span}%`;
  const marks = annotations.flatMap((frame) =>
    numbersOf(frame, 'time').map((start, row) => [start, numbersOf(frame, 'timeEnd')[row] ?? start] as const)
  );
  return (
    <ui.TimeSeries frames={frames} timeRange={range} timeZone={timezone} width={width} height={height} legend={legend}>
      {(config) => (
        <Overlay config={config}>
          {marks.map(([start, end], i) => (
            <mark key={i} aria-label="Annotation" style={{ left: share(start), right: `calc(100% - ${share(end)})` }} />
          ))}
        </Overlay>
      )}
    </ui.TimeSeries>
  );
}

/** Puts its children over a graph's plot area. */
function Overlay({ config, children }: PropsWithChildren<{ config: ui.UPlotConfigBuilder }>) {
  const [area, setArea] = useState<HTMLElement>();
  useLayoutEffect(() => config.addHook('init', (plot) => setArea(plot.over)), [config]);
  return area && createPortal(children, area);
}

function Stats({ frames, timezone, width, height }: VisualProps) {
  const theme = ui.useTheme2();
  const numbers = frames.map((frame) => ({
    ...frame,
    fields: frame.fields.filter(({ type }) => type === FieldType.number),
  }));
  const values = getFieldDisplayValues({
    data: numbers,
    reduceOptions: { calcs: ['lastNotNull'] },
    fieldConfig: { defaults: {}, overrides: [] },
    replaceVariables: (text) => text,
    timeZone: timezone,
    theme,
  });
  const columns = Math.min(values.length, Math.ceil(width / 100));
  const size = { width: Math.floor(width / columns), height: Math.floor(height / Math.ceil(values.length / columns)) };
  return (
    <ui.Stack wrap="wrap" gap={0}>
      {values.map(({ display }, i) => (
        <output key={i}>
          <ui.BigValue
            {...size}
            theme={theme}
            value={display}
            disableWideLayout
            colorMode={ui.BigValueColorMode.Value}
            graphMode={ui.BigValueGraphMode.None}
          />
        </output>
      ))}
    </ui.Stack>
  );
}
