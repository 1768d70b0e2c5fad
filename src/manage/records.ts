/** Where a file's text may be cut, and what each piece needs round it to be a body of its own. */
export interface Records {
  /** Where the first record starts. What lies before it opens every piece. */
  start: number;
  /** Where each record ends. What lies after the last closes every piece. */
  ends: number[];
}

export function recordsOf(text: string, format: string): Records {
  switch (format) {
    case 'csv':
      // A quote opens a cell only at its start: 5" is text.
      return rows(text, /(?<=^|[\t;|,\r\n])(?:"[^"]*")+|(\r\n?|\n)/g);
    case 'influx':
      return rows(text, /(\n)/g);
    default:
      return objects(text);
  }
}

/** The pattern's group matches the end of a row. */
function rows(text: string, pattern: RegExp): Records {
  const ends = [];
  for (const { 1: lineEnd, index } of text.matchAll(pattern)) {
    if (lineEnd) {
      ends.push(index + lineEnd.length);
    }
  }
  return { start: 0, ends: ends.at(-1) === text.length ? ends : [...ends, text.length] };
}

/** Finds objects in a list, in a FeatureCollection or one after another. Parsing them would round long ids and times. */
function objects(text: string): Records {
  const list = /^\s*\[/.exec(text);
  let records: Records = { start: list?.[0].length ?? 0, ends: [] };
  let [depth, listDepth] = [0, list ? 1 : 0];
  for (const { 0: token, 1: features, index } of text.matchAll(
    /("features"\s*:\s*\[)|"[^"\\]*(?:\\.[^"\\]*)*"|[[\]{}]/g
  )) {
    if (features && depth === 1 && listDepth === 0 && records.ends.length === 0) {
      [records, listDepth] = [{ start: index + token.length, ends: [] }, 2];
    }
    if (features || token === '[' || token === '{') {
      depth++;
    } else if (token === ']' || token === '}') {
      if (--depth < listDepth) {
        break;
      } else if (depth === listDepth) {
        records.ends.push(index + 1);
      }
    }
  }
  return records;
}
