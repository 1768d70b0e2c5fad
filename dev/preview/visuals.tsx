import { type DataFrame, FieldType, getFieldDisplayValues, type TimeRange } from '@grafana/data';
import { LegendDisplayMode } from '@grafana/schema';
import * as ui from '@grafana/ui';
import { type PropsWithChildren, useLayoutEffect, useState } from 'react';
import { createPortal } from 'react-dom';

interface Props {
  frames: DataFrame[];
  annotations: DataFrame[];
  range: TimeRange;
  timezone: string;
  width: number;
  height: number;
}

const numbersOf = (frame: DataFrame, name: string) =>
  (frame.fields.find((field) => field.name === name)?.values ?? []) as number[];

/** Draws frames as the panel's type asks, or as their own shape allows. */
export function Visual({ type, ...props }: Props & { type: string }) {
  const { frames, width, height } = props;
  if (frames.some((frame) => numbersOf(frame, 'latitude').length > 0) && type !== 'table') {
    return <Places {...props} />;
  }
  const drawable = frames.every(({ fields }) => fields.map((field) => field.type).join() === 'time,number');
  if (['stat', 'gauge', 'bargauge'].includes(type) || (drawable && frames.every(({ length }) => length === 1))) {
    return <Stats {...props} />;
  }
  return drawable && type !== 'table' ? (
    <Graph {...props} />
  ) : (
    frames[0] && <ui.Table columnMinWidth={165} data={frames[0]} width={width} height={height} />
  );
}

function Graph({ frames, annotations, range, timezone, width, height }: Props) {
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

function Stats({ frames, timezone, width, height }: Props) {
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
  const columns = Math.min(values.length, Math.ceil(Math.sqrt((values.length * width) / height / 2)));
  const size = { width: Math.floor(width / columns), height: Math.floor(height / Math.ceil(values.length / columns)) };
  return (
    <ui.Stack wrap="wrap" gap={0}>
      {values.map(({ display }, i) => (
        <output key={i}>
          <ui.BigValue
            {...size}
            theme={theme}
            value={display}
            colorMode={ui.BigValueColorMode.Value}
            graphMode={ui.BigValueGraphMode.None}
          />
        </output>
      ))}
    </ui.Stack>
  );
}

/** Stands in for Geomap, which is part of the Grafana server: positions without a base map. */
function Places({ frames, width, height }: Props) {
  const { palette, getColorByName } = ui.useTheme2().visualization;
  const paths = frames.map((frame) => {
    const latitudes = numbersOf(frame, 'latitude');
    const squeeze = Math.cos(((numbersOf(frames[0] ?? frame, 'latitude')[0] ?? 0) * Math.PI) / 180);
    return numbersOf(frame, 'longitude').map(
      (longitude, row) => [longitude * squeeze, -(latitudes[row] ?? 0)] as const
    );
  });
  const [[left, wide], [top, high]] = [extent(paths.flat().map(([x]) => x)), extent(paths.flat().map(([, y]) => y))];
  const scale = Math.min((width - 16) / wide, (height - 16) / high);
  const place = ([x, y]: readonly [number, number]) =>
    `${width / 2 + (x - left - wide / 2) * scale} ${height / 2 + (y - top - high / 2) * scale}`;
  return (
    <svg
      width={width}
      height={height}
      role="img"
      aria-label={`${paths.flat().length} positions`}
      fill="none"
      strokeLinecap="round"
    >
      {paths.map((path, i) => (
        <path
          key={i}
          stroke={getColorByName(palette[i % palette.length] ?? 'green')}
          strokeWidth={path.length > 500 ? 3 : 9}
          d={path.map((point) => `M${place(point)}h0`).join('')}
        />
      ))}
    </svg>
  );
}

function extent(values: number[]): [start: number, length: number] {
  const least = values.reduce((a, b) => Math.min(a, b));
  return [least, values.reduce((a, b) => Math.max(a, b)) - least || 1e-6];
}
