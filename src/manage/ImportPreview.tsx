import { css } from '@emotion/css';
import { dateTimeFormat, type GrafanaTheme2 } from '@grafana/data';
import { Alert, Text, useStyles2 } from '@grafana/ui';

import { Note } from '../fields/layout';
import type { Receipt, WriteRoute } from '../source/resources';
import { leftOut, spellCounts } from './upload';

interface Props {
  route: WriteRoute;
  receipt: Receipt;
  /** The receipt is for the start of the file only. */
  partial: boolean;
  timezone: string;
}

export function ImportPreview({ route, receipt, partial, timezone }: Props) {
  const styles = useStyles2(getStyles);
  const { stored, preview = [], ignored = [], firstSkipped } = receipt;
  const left = spellCounts(leftOut(receipt));
  const spell = (time: string) => dateTimeFormat(time, { timeZone: timezone });
  return (
    <>
      <Text element="p">
        {partial ? 'The first part of the file has' : 'The file has'} {stored.toLocaleString()} {route} to store.
        {left && ` Left out: ${left}.`}
      </Text>
      {preview.length > 0 && (
        <div className={styles.scroll} tabIndex={0}>
          <table className={styles.table} aria-label="Datapoints in the file">
            <thead>
              <tr>
                <th>Datapoint</th>
                <th>Readings</th>
                <th>From ({timezone})</th>
                <th>To</th>
                <th>First values</th>
              </tr>
            </thead>
            <tbody>
              {preview.map(({ datapoint, unit, count, from, to, readings }) => (
                <tr key={datapoint}>
                  <td>{datapoint}</td>
                  <td>{count.toLocaleString()}</td>
                  <td>{spell(from)}</td>
                  <td>{spell(to)}</td>
                  <td>
                    {readings
                      .slice(0, 3)
                      .map(({ value }) => value)
                      .join(' · ')}{' '}
                    {unit}
                  </td>
                </tr>
              ))}
            </tbody>
          </table>
        </div>
      )}
      {ignored.length > 0 && <Note>Columns that will not be read: {ignored.join(' · ')}</Note>}
      {firstSkipped && (
        <Alert severity="warning" title="Some lines will be skipped" bottomSpacing={0}>
          {firstSkipped}
        </Alert>
      )}
    </>
  );
}

const getStyles = (theme: GrafanaTheme2) => ({
  scroll: css({ maxHeight: 200, overflow: 'auto' }),
  table: css({
    width: '100%',
    fontSize: theme.typography.bodySmall.fontSize,
    'th, td': { padding: theme.spacing(0.5, 1), borderBottom: `1px solid ${theme.colors.border.weak}` },
    th: { color: theme.colors.text.secondary },
    'td:first-of-type': { overflowWrap: 'anywhere' },
  }),
});
