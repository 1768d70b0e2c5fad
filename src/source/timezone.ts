/** The IANA name of a dashboard's time zone, which may be "browser", "utc" or unset. */
export function ianaZone(zone?: string): string {
  if (zone === 'utc') {
    return 'UTC';
  }
  return zone && zone !== 'browser' ? zone : Intl.DateTimeFormat().resolvedOptions().timeZone;
}

export const timezones = ['UTC', ...Intl.supportedValuesOf('timeZone').filter((zone) => zone !== 'UTC')];
