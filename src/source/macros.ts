/** The macros that the back end expands in CQL, with how to call them. */
export const macros = [
  { name: '__timeFilter', args: '(${1:column})', detail: 'The column lies in the time range' },
  { name: '__buckets', args: '(${1:1mo}, ${2:yyyy-MM})', detail: 'The buckets of the time range, for an IN list' },
  { name: '__timeFrom', args: '', detail: 'The start of the time range' },
  { name: '__timeTo', args: '', detail: 'The end of the time range' },
  { name: '__unixEpochFrom', args: '', detail: 'The start of the time range, in seconds' },
  { name: '__unixEpochTo', args: '', detail: 'The end of the time range, in seconds' },
  { name: '__interval', args: '', detail: "The panel's interval" },
];
