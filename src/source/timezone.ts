/** Browsers still list these zones under names that the time zone database has replaced. */
const renamed: Record<string, string> = {
  'Africa/Asmera': 'Africa/Asmara',
  'America/Buenos_Aires': 'America/Argentina/Buenos_Aires',
  'America/Catamarca': 'America/Argentina/Catamarca',
  'America/Coral_Harbour': 'America/Atikokan',
  'America/Cordoba': 'America/Argentina/Cordoba',
  'America/Godthab': 'America/Nuuk',
  'America/Indianapolis': 'America/Indiana/Indianapolis',
  'America/Jujuy': 'America/Argentina/Jujuy',
  'America/Louisville': 'America/Kentucky/Louisville',
  'America/Mendoza': 'America/Argentina/Mendoza',
  'Asia/Calcutta': 'Asia/Kolkata',
  'Asia/Katmandu': 'Asia/Kathmandu',
  'Asia/Rangoon': 'Asia/Yangon',
  'Asia/Saigon': 'Asia/Ho_Chi_Minh',
  'Atlantic/Faeroe': 'Atlantic/Faroe',
  'Europe/Kiev': 'Europe/Kyiv',
  'Pacific/Enderbury': 'Pacific/Kanton',
  'Pacific/Ponape': 'Pacific/Pohnpei',
  'Pacific/Truk': 'Pacific/Chuuk',
};

/** The IANA name of a dashboard's time zone, which may be "browser", "utc" or unset. */
export function ianaZone(zone?: string): string {
  if (zone === 'utc') {
    return 'UTC';
  }
  const name = zone && zone !== 'browser' ? zone : Intl.DateTimeFormat().resolvedOptions().timeZone;
  return renamed[name] ?? name;
}

const names = Intl.supportedValuesOf('timeZone').map((name) => renamed[name] ?? name);

/** Every zone, as options that its city or its former name finds too. */
export const timezones = [...new Set(['UTC', ...names.sort()])].map((value) => {
  const spellings = [value, ...Object.keys(renamed).filter((former) => renamed[former] === value)];
  const cities = spellings.map((name) => name.replace(/.*\//, '').replaceAll('_', ' '));
  return { value, aliases: [...spellings, ...cities] };
});
