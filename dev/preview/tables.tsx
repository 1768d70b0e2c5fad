import { FieldType } from '@grafana/data';
import * as ui from '@grafana/ui';

import { textAt, type VisualProps } from './frames';

export function Table({ frames: [frame], width, height }: VisualProps) {
  if (!frame) {
    return null;
  }
  const fields = frame.fields.filter(({ config }) => {
    const custom = config.custom as { hidden?: boolean; hideFrom?: { viz?: boolean } } | undefined;
    return !custom?.hidden && !custom?.hideFrom?.viz;
  });
  return <ui.Table columnMinWidth={165} data={{ ...frame, fields }} width={width} height={height} />;
}

/** Stands in for the Logs panel: each line's time and body, marked by its severity. */
export function Logs({ frames, height }: VisualProps) {
  const { colors, typography } = ui.useTheme2();
  const colorOf = (severity: string) =>
    /^(err|crit|fatal)/i.test(severity)
      ? colors.error.main
      : /^warn/i.test(severity)
        ? colors.warning.main
        : colors.border.strong;
  return (
    <div role="table" className="logs" style={{ height, fontFamily: typography.fontFamilyMonospace }}>
      {frames.flatMap(({ fields, length }, i) => {
        const time = fields.find(({ type }) => type === FieldType.time);
        const [severity, body] = ['severity', 'body'].map((name) => fields.find((field) => field.name === name));
        return Array.from({ length }, (_, row) => (
          <div key={`${i} ${row}`} role="row" style={{ borderColor: colorOf(textAt(severity, row)) }}>
            <ui.Text color="secondary" variant="code">
              {textAt(time, row)}
            </ui.Text>{' '}
            {textAt(body, row)}
          </div>
        ));
      })}
    </div>
  );
}
