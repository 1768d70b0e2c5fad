import { binder, type Editing } from '../fields/bind';
import { SwitchField, TextField } from '../fields/inputs';
import { Fields } from '../fields/layout';
import { MultiField, SelectField } from '../fields/pickers';
import type { Read, Receipt, WriteOptions, WriteRoute } from '../source/resources';
import { timezones } from '../source/timezone';

const formats = {
  readings: [
    { value: 'csv', label: 'CSV' },
    { value: 'json', label: 'JSON' },
    { value: 'influx', label: 'Line protocol' },
  ],
  features: [
    { value: 'csv', label: 'CSV' },
    { value: 'json', label: 'GeoJSON' },
  ],
};

const dateOrders = [
  { value: 'dmy', label: 'Day first' },
  { value: 'mdy', label: 'Month first' },
  { value: 'ymd', label: 'Year first' },
];

const charsets = [
  'utf-8',
  'utf-16le',
  'windows-1250',
  'windows-1251',
  'windows-1252',
  'shift_jis',
  'gb18030',
  'big5',
  'euc-kr',
];

interface Props extends Editing<WriteOptions> {
  route: WriteRoute;
  /** The last dry run that passed. What it assumed shows in each field that the user left empty. */
  receipt?: Receipt;
}

export function ReadFields({ route, receipt, ...props }: Props) {
  const { value: options, onChange } = props;
  const bind = binder(props);
  const read = receipt?.read ?? {};
  const assumed = (key: keyof Read) => [read[key] ?? 'Auto'].flat().join(', ');
  const field = <K extends keyof Read>(key: K) => ({ placeholder: assumed(key), ...bind(key) });
  const columns = [read.time, read.series, read.value, receipt?.ignored].flatMap((names) => names ?? []);
  const column = { options: columns, custom: true, width: 28 };
  const csv = options.format === 'csv';
  const setFormat = (format?: string) => {
    const { prefix, datapoint, layer, charset } = options;
    onChange({ prefix, datapoint, layer, charset, format });
  };
  return (
    <>
      <Fields>
        <SelectField
          label="Format"
          options={formats[route]}
          required
          width={15}
          value={options.format}
          onChange={setFormat}
        />
        <SelectField label="Character set" options={charsets} width={19} {...bind('charset')} placeholder="utf-8" />
        {csv && (
          <>
            <SelectField
              label="Delimiter"
              options={['comma', 'semicolon', 'tab', 'pipe']}
              width={16}
              {...field('delimiter')}
            />
            <SelectField label="Decimal mark" options={['point', 'comma']} width={14} {...field('decimal')} />
            <TextField label="Header line" hint="0 if there is none." width={12} {...field('header')} />
          </>
        )}
      </Fields>
      {csv && route === 'readings' && (
        <Fields>
          <MultiField
            label="Time columns"
            hint="By header or number. Choose two for a date and a time of day."
            {...column}
            {...field('time')}
          />
          <MultiField label="Value columns" {...column} grow {...field('value')} />
          <MultiField
            label="Series columns"
            hint="The columns that name each row's datapoint."
            {...column}
            width={20}
            {...field('series')}
          />
        </Fields>
      )}
      {csv && route === 'features' && (
        <Fields>
          <TextField label="Latitude column" placeholder="Auto" {...bind('latitude')} />
          <TextField label="Longitude column" placeholder="Auto" {...bind('longitude')} />
          <TextField label="Or WKT column" placeholder="Auto" {...bind('wkt')} />
        </Fields>
      )}
      <Fields>
        {' '}
        <SelectField
          label="Time zone"
          hint="For times without an offset."
          options={timezones}
          custom
          width={24}
          {...field('timezone')}
        />
        <SelectField label="Date order" options={dateOrders} width={17} {...field('dateOrder')} />
        <SelectField
          label="Epoch unit"
          hint="For times that are plain numbers. Days are a spreadsheet's serial dates."
          options={['s', 'ms', 'us', 'ns', 'days']}
          width={12}
          {...field('precision')}
        />
        {route === 'features' && (
          <TextField
            label="Track property"
            hint="Tells vehicles apart, to place the times of an hour that a clock change repeats."
            {...bind('track')}
          />
        )}
        {route === 'readings' && (
          <>
            {' '}
            <SwitchField label="Allow future" hint="Takes times more than a day ahead." {...bind('allowFuture')} />
            <SwitchField label="Force" hint="Skips each datapoint's write filter." {...bind('force')} />
          </>
        )}
      </Fields>
    </>
  );
}
