import { useTheme2 } from '@grafana/ui';

import { numbersOf, type VisualProps } from './frames';

/** Stands in for Geomap, which is part of the Grafana server: positions without a base map. */
export function Places({ frames, width, height }: VisualProps) {
  const { palette, getColorByName } = useTheme2().visualization;
  const paths = frames.map((frame) => {
    const latitudes = numbersOf(frame, 'latitude');
    const squeeze = Math.cos(((numbersOf(frames[0] ?? frame, 'latitude')[0] ?? 0) * Math.PI) / 180);
    return numbersOf(frame, 'longitude').map(
      (longitude, row) => [longitude * squeeze, -(latitudes[row] ?? 0)] as const
    );
  });
  const [[left, wide], [top, high]] = [extent(paths.flat().map(([x]) => x)), extent(paths.flat().map(([, y]) => y))];
  const scale = Math.min((width - 16) / wide, (height - 16) / high);
  const place = ([x, y]: readonly [number, number]) =>
    `${width / 2 + (x - left - wide / 2) * scale} ${height / 2 + (y - top - high / 2) * scale}`;
  return (
    <svg
      width={width}
      height={height}
      role="img"
      aria-label={`${paths.flat().length} positions`}
      fill="none"
      strokeLinecap="round"
    >
      {paths.map((path, i) => (
        <path
          key={i}
          stroke={getColorByName(palette[i % palette.length] ?? 'green')}
          strokeWidth={path.length > 500 ? 3 : 9}
          d={path.map((point) => `M${place(point)}h0`).join('')}
        />
      ))}
    </svg>
  );
}

function extent(values: number[]): [start: number, length: number] {
  const least = values.reduce((a, b) => Math.min(a, b));
  return [least, values.reduce((a, b) => Math.max(a, b)) - least || 1e-6];
}
