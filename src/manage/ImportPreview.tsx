import { css } from '@emotion/css';
import { dateTimeFormat, type GrafanaTheme2 } from '@grafana/data';
import { Alert, Text, useStyles2 } from '@grafana/ui';

import { Note } from '../fields/layout';
import type { WriteRoute } from '../source/resources';
import type { Preview } from './check';
import { counted, leftOut, spellCounts } from './receipt';

const maxRows = 1000;

export function ImportPreview({
  route,
  receipt,
  partial,
  timezone,
}: Preview & { route: WriteRoute; timezone: string }) {
  const { stored, preview = [], ignored = [], blank = [], firstSkipped, from, to } = receipt;
  const left = spellCounts(leftOut(receipt));
  const spell = (time?: string) => (time ? dateTimeFormat(time, { timeZone: timezone }) : 'None');
  const series = preview.filter((entry) => 'datapoint' in entry);
  const features = preview.filter((entry) => 'id' in entry);
  const undecided = partial ? blank : [];
  const unread = ignored.filter((column) => !undecided.includes(column));
  return (
    <>
      <Text element="p">
        {partial ? 'The first part of the file has' : 'The file has'} {counted(stored, route)} to store
        {series.length > 1 && `, in ${counted(series.length, 'datapoints')}`}
        {from && `, from ${spell(from)} to ${spell(to)}`}.{left && ` Left out: ${left}.`}
      </Text>
      <Table
        name="Datapoints in the file"
        headings={['Datapoint', 'Readings', `From (${timezone})`, 'To', 'First values']}
        rows={series.slice(0, maxRows).map(({ datapoint, unit = '', count, from, to, readings }) => {
          const values = (readings ?? []).slice(0, 3).map(({ value, state }) => state ?? value);
          return [datapoint, count.toLocaleString(), spell(from), spell(to), `${values.join(' · ')} ${unit}`];
        })}
      />
      {series.length > maxRows && <Note>The first {counted(maxRows, 'datapoints')} are shown.</Note>}
      <Table
        name="The first features"
        headings={['ID', `Time (${timezone})`, 'Shape', 'Latitude', 'Longitude']}
        rows={features.map(({ id, time, type, latitude, longitude }) => [
          id,
          spell(time),
          type,
          ...[latitude, longitude].map((degrees) => String(Number(degrees.toFixed(6)))),
        ])}
      />
      {unread.length > 0 && <Note>Columns that will not be read: {unread.join(' · ')}</Note>}
      {undecided.length > 0 && <Note>Empty so far, and read if numbers follow: {undecided.join(' · ')}</Note>}
      {firstSkipped && (
        <Alert severity="warning" title="Some of the file will be skipped" bottomSpacing={0}>
          {firstSkipped}
        </Alert>
      )}
    </>
  );
}

function Table({ name, headings, rows }: { name: string; headings: string[]; rows: string[][] }) {
  const styles = useStyles2(getStyles);
  return (
    rows.length > 0 && (
      <div className={styles.scroll} tabIndex={0}>
        <table className={styles.table} aria-label={name}>
          <thead>
            <tr>
              {headings.map((heading) => (
                <th key={heading}>{heading}</th>
              ))}
            </tr>
          </thead>
          <tbody>
            {rows.map((cells) => (
              <tr key={cells[0]}>
                {cells.map((cell, i) => (
                  <td key={i}>{cell}</td>
                ))}
              </tr>
            ))}
          </tbody>
        </table>
      </div>
    )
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
