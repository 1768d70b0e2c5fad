import type { WriteRoute } from '../source/resources';

/** The import dialog's labels, by the parameter that each field sets. */
export function importLabels(route: WriteRoute, format?: string) {
  const place = format === 'json' ? 'path' : 'column';
  return {
    datapoint: 'Datapoint',
    prefix: 'Prefix',
    layer: 'Layer',
    id: 'ID property',
    visibility: 'Visibility property',
    format: 'Format',
    charset: 'Character set',
    delimiter: 'Delimiter',
    decimal: 'Decimal mark',
    header: 'Header line',
    each: 'Records path',
    time: route === 'features' ? 'Time properties' : `Time ${place}s`,
    value: `Value ${place}s`,
    series: `Series ${place}s`,
    latitude: `Latitude ${place}`,
    longitude: `Longitude ${place}`,
    wkt: 'WKT column',
    timezone: 'Time zone',
    dateOrder: 'Date order',
    timeFormat: 'Time format',
    precision: 'Epoch unit',
    track: 'Track property',
    skipInvalid: 'Skip invalid',
    allowFuture: 'Allow future',
    force: 'Force',
  };
}
