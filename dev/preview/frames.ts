import {
  type DataFrame,
  type DataTransformerInfo,
  type Field,
  FieldColorModeId,
  type FieldConfig,
  FieldType,
  formattedValueToString,
  standardTransformers,
  type TimeRange,
} from '@grafana/data';
import { of } from 'rxjs';

import type { Panel } from './model';

export interface VisualProps {
  frames: DataFrame[];
  annotations: DataFrame[];
  range: TimeRange;
  timezone: string;
  width: number;
  height: number;
}

export function numbersOf(frame: DataFrame, name: string): number[] {
  return (frame.fields.find((field) => field.name === name)?.values ?? []) as number[];
}

/** A value with its field's unit and mappings. */
export function textAt(field: Field | undefined, row: number): string {
  const value: unknown = field?.values[row];
  return field?.display && value != null ? formattedValueToString(field.display(value)) : '';
}

/** Applies the panel's transformations, as far as Grafana's libraries hold them. They all answer at once. */
export function transformed(frames: DataFrame[], { transformations = [] }: Panel): DataFrame[] {
  const known = Object.values(standardTransformers) as DataTransformerInfo[];
  let result = frames;
  for (const { id, options } of transformations) {
    const transformer = known.find((each) => each.id === id);
    const operator = transformer?.operator({ ...transformer.defaultOptions, ...options }, { interpolate: String });
    operator?.(of(result)).subscribe((output) => (result = output));
  }
  return result;
}

/** Applies the panel's defaults, and its overrides by name. */
export function configured(frame: DataFrame, { fieldConfig }: Panel): DataFrame {
  const mode = fieldConfig?.defaults.thresholds ? FieldColorModeId.Thresholds : FieldColorModeId.PaletteClassic;
  const defaults = { color: { mode }, ...fieldConfig?.defaults };
  const fields = frame.fields.map((field) => {
    const shared = field.type === FieldType.number ? defaults : { mappings: defaults.mappings };
    const custom: Record<string, unknown> = { lineWidth: 1, ...(defaults.custom as object) };
    const config: FieldConfig = { ...shared, ...field.config, custom };
    const overrides = fieldConfig?.overrides.filter(({ matcher }) => matcher.options === field.name) ?? [];
    for (const property of overrides.flatMap(({ properties }) => properties)) {
      const [target, key] = property.id.startsWith('custom.') ? [custom, property.id.slice(7)] : [config, property.id];
      Object.assign(target, { [key]: property.value as unknown });
    }
    return { ...field, config };
  });
  return { ...frame, fields };
}
