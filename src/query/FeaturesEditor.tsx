import { binder } from '../fields/bind';
import { SwitchField, TextField } from '../fields/inputs';
import { Row } from '../fields/layout';
import { MultiField, searchIn, SelectField } from '../fields/pickers';
import type { DataSource } from '../source/DataSource';
import { needsTrack, type Query } from '../source/query';
import { GapFields, LegendField, WindowFields } from './AggregateRows';
import type { PartProps } from './props';
import { resolve } from './TableFields';

const formats = [
  { value: 'table', label: 'Features', description: 'A row each, for markers and heat maps' },
  { value: 'tracks', label: 'Tracks', description: 'A path for each value of a property' },
  { value: 'latest', label: 'Last positions', description: 'The end of each track' },
  { value: 'bins', label: 'Grid cells', description: 'Counts by geohash, for large layers' },
  { value: 'number', label: 'Number', description: 'For stat panels and alert rules' },
  { value: 'series', label: 'Time series', description: 'A number for each window' },
];

const fieldsOf: Record<string, Array<keyof Query>> = {
  bins: ['aggregate', 'property', 'precision'],
  number: ['aggregate', 'property', 'by', 'alias'],
  series: ['aggregate', 'property', 'by', 'alias', 'window', 'timezone', 'fill', 'edges'],
};

export function FeaturesEditor(props: PartProps) {
  const { value: query, onChange, source } = props;
  const { format = 'table' } = query;
  const bind = binder(props);
  const property = { options: searchIn(() => propertiesOf(source, resolve(query.layer))), variables: true };
  const uses = (field: keyof Query) => fieldsOf[format]?.includes(field);
  const setFormat = (chosen = 'table') => {
    const unused = Object.values(fieldsOf)
      .flat()
      .filter((field) => !fieldsOf[chosen]?.includes(field));
    const cleared = Object.fromEntries(unused.map((field) => [field, undefined]));
    onChange({ ...query, ...cleared, format: chosen, timezone: chosen === 'series' ? props.timezone : undefined });
  };
  return (
    <>
      <Row>
        <SelectField
          label="Layer"
          placeholder="Choose"
          options={searchIn(() => source.list({ of: 'layers' }))}
          variables
          required
          {...bind('layer')}
        />
        <SelectField
          label="Map view"
          hint="The variable in which Geomap keeps its view, or a box typed as west,south,east,north."
          placeholder="The whole world"
          options={[]}
          variables
          width={28}
          {...bind('bbox')}
        />
        <TextField
          label="Filter"
          hint="OGC CQL2 text, in which the geometry is geom. For example: S_DWITHIN(geom, POINT(16.37 48.21), 500)"
          placeholder="speed > 10 AND vehicle IN ($vehicle)"
          width={40}
          grow
          {...bind('filter')}
        />
      </Row>
      <Row>
        <SelectField label="Format" options={formats} required value={format} onChange={setFormat} />
        <SwitchField
          label="Current only"
          hint="Takes each track's last position first, and applies the map view and the filter to those: who is inside a fence now."
          {...bind('current')}
        />
        {needsTrack(query) && (
          <SelectField
            label="Track"
            hint="The property that names a track."
            {...property}
            required
            {...bind('track')}
          />
        )}
        {uses('aggregate') && (
          <MultiField
            label="Aggregate"
            placeholder="count"
            options={['count', 'mean', 'min', 'max', 'sum', 'median', 'p90', 'stddev']}
            variables
            width={20}
            value={query.aggregate}
            onChange={(aggregate) => onChange({ ...query, aggregate, property: aggregate && query.property })}
          />
        )}
        {uses('property') && query.aggregate && <SelectField label="Of property" {...property} {...bind('property')} />}
        {uses('precision') && (
          <TextField
            label="Precision"
            hint="The length of a cell's geohash. By default it follows the map view."
            placeholder="Auto"
            {...bind('precision')}
          />
        )}
        {uses('by') && (
          <MultiField
            label="By"
            hint="Gives a number for each value of these properties."
            {...property}
            width={20}
            {...bind('by')}
          />
        )}
        {uses('window') && <WindowFields {...props} />}
        {uses('fill') && <GapFields {...props} />}
        {uses('alias') && <LegendField {...props} />}
      </Row>
    </>
  );
}

/** A layer has no schema, so a few of its features stand for it. */
async function propertiesOf(source: DataSource, layer?: string): Promise<string[]> {
  const { features } = layer ? await source.resources.sampleFeatures(layer) : { features: [] };
  return [...new Set(features.flatMap(({ properties }) => Object.keys(properties ?? {})))].sort();
}
