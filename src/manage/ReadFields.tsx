import { binder, type Editing } from '../fields/bind';
import { SwitchField, TextField } from '../fields/inputs';
import { Fields } from '../fields/layout';
import { MultiField, searchIn, SelectField } from '../fields/pickers';
import type { DataSource } from '../source/DataSource';
import type { Read, Receipt, WriteRoute } from '../source/resources';
import { timezones } from '../source/timezone';
import { importLabels } from './importLabels';
import type { ImportOptions } from './send';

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

export function spellDateOrder(order?: string): string | undefined {
  return dateOrders.find(({ value }) => value === order)?.label;
}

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

interface Props extends Editing<ImportOptions> {
  route: WriteRoute;
  /** The last dry run that passed. What it assumed shows in each field that the user left empty. */
  receipt?: Receipt;
}

/** Returns functions that give a field its label, its value and, for a placeholder, what was assumed. */
function fieldsOf({ route, receipt, ...props }: Props) {
  const labels = importLabels(route, props.value.format);
  const read: ImportOptions = receipt?.read ?? {};
  const field = <K extends keyof typeof labels>(key: K, unset = 'Auto') => ({
    label: labels[key],
    placeholder: [read[key as keyof Read] ?? unset].flat().join(', '),
    ...binder(props)(key),
  });
  const known =
    receipt?.columns ?? [read.time, read.series, read.value, receipt?.ignored].flatMap((names) => names ?? []);
  return { field, column: { options: known, custom: true, width: 24 } };
}

/** What the file's contents are stored as. */
export function NameFields({ source, ...props }: Props & { source: DataSource }) {
  const { field, column } = fieldsOf(props);
  if (props.route === 'readings') {
    return (
      <>
        <TextField
          hint="The name for a file with one series."
          width={24}
          grow
          {...field('datapoint', 'From the file')}
        />
        <TextField hint="Put before every name, such as floor2/." width={20} {...field('prefix', '')} />
      </>
    );
  }
  const { timeless } = props.value;
  return (
    <>
      <SelectField
        hint="Choose one, or type a new name."
        options={searchIn(() => source.list({ of: 'layers' }))}
        custom
        required
        width={40}
        grow
        {...field('layer', '')}
      />
      <SelectField hint="A feature replaces the one with the same ID." {...column} width={16} {...field('id')} />
      <SelectField hint="Holds each feature's labels." {...column} width={18} {...field('visibility', 'None')} />
      {!timeless && (
        <MultiField hint="Choose two for a date and a time of day." {...column} grow {...field('time', 'None')} />
      )}
      <SwitchField
        label="No time"
        hint="Features without a time show in every time range, and make no tracks."
        value={timeless}
        onChange={(on) => props.onChange({ ...props.value, timeless: on, time: undefined })}
      />
    </>
  );
}

export function ReadFields(props: Props) {
  const { route, value: options, onChange } = props;
  const { field, column } = fieldsOf(props);
  const [csv, json] = [options.format === 'csv', options.format === 'json'];
  const setFormat = (format?: string) => {
    const { prefix, datapoint, layer, charset } = options;
    onChange({ prefix, datapoint, layer, charset, format });
  };
  return (
    <>
      <Fields>
        <SelectField options={formats[route]} required width={16} {...field('format')} onChange={setFormat} />
        <SelectField options={charsets} width={18} {...field('charset', 'utf-8')} />
        {csv && (
          <>
            <SelectField options={['comma', 'semicolon', 'tab', 'pipe']} width={16} {...field('delimiter')} />
            <SelectField options={['point', 'comma']} width={14} {...field('decimal')} />
            <TextField hint="0 if there is none." width={12} {...field('header')} />
          </>
        )}
        {json && <TextField hint="Where a list of records lies, such as data.rows." grow {...field('each', 'None')} />}
      </Fields>
      {route === 'readings' && (csv || json) && (
        <Fields>
          <MultiField
            hint={csv ? 'By header or number. Choose two for a date and a time of day.' : 'Such as received_at.'}
            {...column}
            {...field('time')}
          />
          <MultiField
            hint={csv ? undefined : 'Such as payload.temperature, or payload.* for all its members.'}
            {...column}
            grow
            {...field('value')}
          />
          <MultiField hint="What names each row's datapoint." {...column} width={20} {...field('series')} />
        </Fields>
      )}
      {route === 'features' && (
        <Fields>
          <SelectField {...column} {...field('latitude')} />
          <SelectField {...column} {...field('longitude')} />
          {csv && <SelectField hint="Shapes, in place of latitude and longitude." {...column} {...field('wkt')} />}
        </Fields>
      )}
      <Fields>
        <SelectField hint="For times without an offset." options={timezones} custom width={22} {...field('timezone')} />
        {(csv || json) && (
          <>
            <SelectField
              options={dateOrders}
              width={16}
              {...field('dateOrder')}
              placeholder={spellDateOrder(props.receipt?.read?.dateOrder) ?? 'Auto'}
            />
            <TextField
              hint="For a spelling that is not found by itself, such as yyyyMMdd:HHmm."
              width={20}
              {...field('timeFormat')}
            />
          </>
        )}
        <SelectField
          hint="For times that are plain numbers. Days are a spreadsheet's serial dates."
          options={['s', 'ms', 'us', 'ns', 'days']}
          width={12}
          {...field('precision')}
        />
      </Fields>
      <Fields>
        {route === 'features' ? (
          <>
            <SelectField
              hint="Tells vehicles apart, to place the times of an hour that a clock change repeats."
              {...column}
              {...field('track', 'None')}
            />
            <SwitchField hint="Stores the rest of a file in which some shapes are faulty." {...field('skipInvalid')} />
          </>
        ) : (
          <>
            <SwitchField hint="Takes times more than a day ahead." {...field('allowFuture')} />
            <SwitchField hint="Skips each datapoint's write filter." {...field('force')} />
          </>
        )}
      </Fields>
    </>
  );
}
