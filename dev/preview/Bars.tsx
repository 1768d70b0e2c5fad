import { FieldType, getFieldDisplayName } from '@grafana/data';

import { textAt, type VisualProps } from './frames';

/** Stands in for the Bar chart and Bar gauge panels: a bar for each number, named by its series and its row. */
export function Bars({ frames, height }: VisualProps) {
  const bars = frames.flatMap((frame) => {
    const numbers = frame.fields.filter(({ type }) => type === FieldType.number);
    const others = frame.fields.filter((field) => !numbers.includes(field));
    const naming = frame.length > 1 ? others : others.filter(({ type }) => type !== FieldType.time);
    const several = frames.length > 1 || numbers.length > 1 || naming.length === 0;
    return Array.from({ length: frame.length }).flatMap((_, row) =>
      numbers.map((field) => ({
        name: [...naming.map((other) => textAt(other, row)), several ? getFieldDisplayName(field, frame, frames) : ''],
        value: Number(field.values[row]),
        text: textAt(field, row),
        color: field.display?.(field.values[row]).color,
      }))
    );
  });
  const most = bars.reduce((greatest, { value }) => Math.max(greatest, value), 0);
  return (
    <div className="bands" style={{ height }}>
      {bars.map(({ name, value, text, color }, i) => (
        <output key={i}>
          <span>{name.join(' ')}</span>
          <div>
            <i style={{ left: 0, width: `${(100 * Math.max(0, value)) / most}%`, background: color }} />
          </div>
          <span>{text}</span>
        </output>
      ))}
    </div>
  );
}
