import { binder } from '../fields/bind';
import { SwitchField, TextField } from '../fields/inputs';
import { Row } from '../fields/layout';
import { MultiField, searchIn, SelectField } from '../fields/pickers';
import { findsStays } from '../source/query';
import { CombineFields, LegendField, ShapingBands, WindowFields } from './AggregateRows';
import type { Place } from './draft';
import { aggregates, aggregatesNamed } from './options';
import { ownProperties, propertiesToAggregate, propertiesToGroupBy } from './properties';
import type { PartProps } from './props';
import { SourceRows } from './SourceRows';

const formats = [
  { value: 'table', label: 'Features', description: 'A row each, for markers and heat maps' },
  { value: 'tracks', label: 'Tracks', description: 'A path for each value of a property' },
  { value: 'latest', label: 'Last positions', description: 'The end of each track' },
  { value: 'bins', label: 'Grid cells', description: 'Counts by geohash, for large layers' },
  { value: 'stops', label: 'Stops', description: 'Where a track stood still, and how long' },
  { value: 'visits', label: 'Visits', description: "When a track was inside another layer's polygons" },
  { value: 'number', label: 'Number', description: 'For stat panels and alert rules' },
  { value: 'series', label: 'Time series', description: 'A number for each window' },
];

const formatsIn: Partial<Record<Place, string[]>> = {
  rule: ['number', 'series', 'stops', 'visits'],
  annotation: ['stops', 'visits'],
};

const plainAggregates = aggregatesNamed('count', 'mean', 'min', 'max', 'sum', 'median', 'p90', 'stddev');

export function FeaturesEditor(props: PartProps) {
  const { value: query, source, place, uses } = props;
  const { format = 'table' } = query;
  const bind = binder(props);
  const layers = { options: searchIn(() => source.list({ of: 'layers' })), variables: true };
  return (
    <>
      <SourceRows {...props}>
        <SelectField label="Layer" placeholder="Choose" {...layers} required width={28} {...bind('layer')} />
      </SourceRows>
      <Row>
        <SelectField
          label="Map view"
          hint="The variable in which Geomap keeps its view, or a box typed as west,south,east,north."
          placeholder="The whole world"
          options={[]}
          variables
          width={24}
          {...bind('bbox')}
        />
        <SelectField
          label="Within"
          hint="A layer of polygons. Points outside them drop out, and the others get their properties, such as within.name."
          placeholder="Anywhere"
          {...layers}
          {...bind('within')}
        />
        <TextField
          label="Filter"
          hint="OGC CQL2 text, in which the geometry is geom. For example: S_DWITHIN(geom, POINT(16.37 48.21), 500)"
          placeholder="speed > 10 AND vehicle IN ($vehicle)"
          width={32}
          grow
          {...bind('filter')}
        />
      </Row>
      <Row>
        <SelectField
          label="Format"
          options={formats.filter(({ value }) => value === format || (formatsIn[place]?.includes(value) ?? true))}
          required
          width={18}
          {...bind('format')}
          value={format}
        />
        <SelectField
          label="Track"
          hint="The property that names a vehicle: by default the layer's track, or a table's only label. With it, each fix also has step.metres, step.seconds and step.kmh."
          placeholder="Auto"
          options={searchIn(() => ownProperties(source, query))}
          variables
          width={18}
          {...bind('track')}
        />
        <TextField
          label="Max gap"
          hint="Fixes further apart than this are not joined."
          placeholder="15m"
          width={11}
          {...bind('maxGap')}
        />
        {uses('radius') && (
          <>
            <TextField
              label="Radius"
              hint="In metres. A stop stays inside it."
              placeholder="50"
              width={10}
              {...bind('radius')}
            />
            <TextField
              label="Longer than"
              hint="The shortest stop."
              placeholder="5m"
              width={13}
              {...bind('longerThan')}
            />
          </>
        )}
        <SwitchField
          label="Current only"
          hint="Takes each track's last position before the map view and the filter apply. Of stops and visits, keeps those that still last."
          {...bind('current')}
        />
      </Row>
      {uses('aggregate') && place !== 'annotation' && <NumberRow {...props} />}
      <ShapingBands {...props} />
    </>
  );
}

function NumberRow(props: PartProps) {
  const { value: query, source, place, uses } = props;
  const bind = binder(props);
  const stays = findsStays(query);
  const unaggregated = place === 'rule' ? 'max, by track' : 'None: a row each';
  return (
    <Row>
      <MultiField
        label="Aggregate"
        placeholder={stays ? unaggregated : 'count'}
        options={query.format === 'series' ? aggregates : plainAggregates}
        variables
        width={20}
        {...bind('aggregate')}
      />
      {uses('property') && (
        <SelectField
          label="Of property"
          placeholder={stays ? 'seconds' : 'Choose'}
          options={searchIn(() => propertiesToAggregate(source, query))}
          variables
          {...bind('property')}
        />
      )}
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
          options={searchIn(() => propertiesToGroupBy(source, query))}
          variables
          width={20}
          {...bind('by')}
        />
      )}
      <WindowFields {...props} unwindowed={stays ? 'None' : undefined} />
      <CombineFields {...props} />
      <LegendField {...props} />
    </Row>
  );
}
