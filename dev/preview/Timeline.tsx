import { type Field, getFieldDisplayName } from '@grafana/data';
import { useTheme2 } from '@grafana/ui';

import { textAt, type VisualProps } from './frames';

/** Stands in for the State timeline panel: a band for each series, in which each value lasts until the next. */
export function Timeline({ frames, range, height }: VisualProps) {
  const { palette, getColorByName } = useTheme2().visualization;
  const [from, to] = [range.from.valueOf(), range.to.valueOf()];
  const share = (time: number) => (100 * (Math.max(time, from) - from)) / (to - from);
  const bands = frames.flatMap((frame) => {
    const [time, value] = frame.fields;
    return time && value ? [{ name: getFieldDisplayName(value, frame, frames), changes: changesOf(time, value) }] : [];
  });
  const states = [...new Set(bands.flatMap(({ changes }) => changes.map(({ state }) => state)))].filter(Boolean).sort();
  const mapped = new Map(bands.flatMap(({ changes }) => changes.map(({ state, color }) => [state, color] as const)));
  const colorOf = (state: string) =>
    mapped.get(state) ?? getColorByName(palette[states.indexOf(state) % palette.length] ?? 'transparent');
  return (
    <div className="bands" style={{ height }}>
      {bands.map(({ name, changes }, i) => (
        <output key={i}>
          <span>{name}</span>
          <div>
            {changes.map(({ time, state }, n) => (
              <i
                key={n}
                title={state}
                style={{
                  left: `${share(time)}%`,
                  right: `${100 - share(changes[n + 1]?.time ?? to)}%`,
                  background: colorOf(state),
                }}
              />
            ))}
          </div>
          <span />
        </output>
      ))}
      <footer>
        {states.slice(0, palette.length).map((state) => (
          <span key={state} style={{ borderColor: colorOf(state) }}>
            {state}
          </span>
        ))}
      </footer>
    </div>
  );
}

function changesOf(time: Field, value: Field) {
  const colorAt = (row: number) =>
    value.config.mappings?.length ? value.display?.(value.values[row]).color : undefined;
  return (time.values as number[])
    .map((at, row) => ({ time: at, state: textAt(value, row), color: colorAt(row) }))
    .filter(({ state }, row, all) => state !== all[row - 1]?.state);
}
