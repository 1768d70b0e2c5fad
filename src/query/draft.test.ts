import { expect, test } from '@playwright/test';

import type { Query } from '../source/query';
import { draftOf, emptyMemory, type Kind, type Place, retype, settle } from './draft';

/** An open editor, in a dashboard whose zone is Asia/Tokyo. */
function open(fields: Partial<Query>, place: Place = 'panel') {
  let query: Query = { refId: 'A', ...fields };
  let memory = emptyMemory;
  const change = (edit: (draft: Query) => Query) => {
    const draft = draftOf(query, memory);
    const settled = settle(draft, edit(draft), memory, 'Asia/Tokyo');
    // As a host that lays the new query over the old one.
    [query, memory] = [{ ...query, ...settled.saved }, settled.memory];
    return { ...query, refId: undefined };
  };
  return {
    set: (changes: Partial<Query>) => change((draft) => ({ ...draft, ...changes })),
    pick: (kind: Kind) => change((draft) => retype(draft, kind, memory, place)),
  };
}

const report = {
  queryType: 'series',
  zone: ['campus'],
  aggregate: ['increase'],
  window: '1mo',
  timezone: 'Europe/Vienna',
  counter: { rollover: 1000 },
  while: { hours: ['22:00-06:00'] },
  then: [{ top: 10 }],
  format: 'table',
};

test('each type saves only its own fields, and is found again as it was left', () => {
  const editor = open(report);
  expect(editor.pick('latest')).toEqual({ queryType: 'latest', zone: ['campus'] });
  const latest = editor.set({ show: 'overdue', longerThan: '2h' });
  expect(editor.pick('silences')).toEqual({ queryType: 'silences', zone: ['campus'] });
  expect(editor.pick('cql')).toEqual({ queryType: 'cql' });
  const cql = editor.set({ cql: 'SELECT 1' });
  expect(editor.pick('features')).toEqual({ queryType: 'features' });
  expect(editor.pick('rows')).toEqual({ queryType: 'rows', table: {} });
  expect(editor.pick('series')).toEqual(report);
  expect(editor.pick('cql')).toEqual(cql);
  expect(editor.pick('latest')).toEqual(latest);
});

test('series, latest and silences follow one choice of series', () => {
  const editor = open(report);
  editor.pick('latest');
  editor.set({ zone: ['depot'] });
  expect(editor.pick('series')).toEqual({ ...report, zone: ['depot'] });
});

test('a way through other types never replaces the choice of series', () => {
  const query = { queryType: 'series', table: { keyspace: 'k', name: 't', every: '1d' } };
  const editor = open(query);
  for (const kind of ['features', 'rows', 'silences', 'latest'] as const) {
    editor.pick(kind);
  }
  expect(editor.pick('series')).toEqual(query);

  const changed = editor.set({ table: undefined, zone: ['depot'] });
  editor.pick('cql');
  expect(editor.pick('latest')).toEqual({ ...changed, queryType: 'latest' });
  expect(editor.pick('series')).toEqual(changed);
});

test('a table that was chosen for its rows is offered to the types that had no series yet', () => {
  const editor = open({ queryType: 'series' });
  editor.pick('rows');
  const { table } = editor.set({ table: { name: 't' } });
  expect(editor.pick('latest')).toEqual({ queryType: 'latest', table });
});

test('swapping the only aggregate keeps what went with it', () => {
  const editor = open(report);
  const { zone, timezone, format, queryType } = report;
  expect(editor.set({ aggregate: undefined })).toEqual({ queryType, zone, timezone, format, while: report.while });
  expect(editor.set({ aggregate: ['max'] })).toEqual({ ...report, aggregate: ['max'], counter: undefined });
  expect(editor.set({ aggregate: ['rate'] })).toEqual({ ...report, aggregate: ['rate'] });
});

test("a first aggregate or clock takes the dashboard's zone, and days in UTC stay so", () => {
  expect(open({ zone: 'a' }).set({ aggregate: 'mean' }).timezone).toBe('Asia/Tokyo');
  expect(open({ zone: 'a' }).set({ while: {} }).timezone).toBe('Asia/Tokyo');

  const editor = open({ zone: 'a', aggregate: 'mean' });
  expect(editor.set({ window: '1d' }).timezone).toBeUndefined();
  editor.pick('latest');
  expect(editor.pick('series').timezone).toBeUndefined();
  editor.set({ aggregate: undefined });
  expect(editor.set({ aggregate: 'max' }).timezone).toBe('UTC');
});

test("a rule's CQL and features start in formats that it can evaluate", () => {
  const editor = open({ queryType: 'latest' }, 'rule');
  expect(editor.pick('cql').format).toBe('series');
  expect(editor.pick('features').format).toBe('number');
});

test("the other plugin's query becomes CQL, and can be returned to", () => {
  const saved = { keyspace: 'k', table: 't', columnId: 'id', columnValue: 'v', columnTime: 'at', filtering: true };
  const legacy = { ...saved, valueId: "7, it's, ${ids:csv}", alias: 'V' };
  const editor = open(legacy);
  expect(editor.pick('cql')).toEqual({
    queryType: 'cql',
    format: 'series',
    alias: 'V',
    cql: "SELECT id, v, at FROM k.t\nWHERE id IN (7, 'it''s', ${ids}) AND $__timeFilter(at)\nALLOW FILTERING",
    labels: 'id',
  });
  expect(editor.pick('legacy')).toEqual(legacy);
});
