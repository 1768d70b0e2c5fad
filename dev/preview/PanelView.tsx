import { applyFieldOverrides, LoadingState, type PanelData } from '@grafana/data';
import { PanelChrome, Text, useTheme2 } from '@grafana/ui';
import { type ReactNode, useLayoutEffect, useMemo, useRef, useState } from 'react';

import { configured, transformed } from './frames';
import type { Panel } from './model';
import type { Scene } from './run';
import { templateService } from './templates';
import { Visual } from './visuals';

interface Props {
  panel: Panel;
  scene: Scene;
  data: PanelData;
  actions?: ReactNode;
}

/** A panel that fills its parent. */
export function PanelView({ panel, scene, data, actions }: Props) {
  const theme = useTheme2();
  const box = useRef<HTMLDivElement>(null);
  const [size, setSize] = useState<{ width: number; height: number }>();
  useLayoutEffect(() => {
    const observer = new ResizeObserver(([entry]) =>
      setSize(entry && { width: entry.contentRect.width, height: entry.contentRect.height })
    );
    observer.observe(box.current as Element);
    return () => observer.disconnect();
  }, []);
  const frames = useMemo(() => {
    const filled = transformed(data.series, panel)
      .filter(({ length }) => length > 0)
      .map((frame) => configured(frame, panel));
    const fieldConfig = { defaults: {}, overrides: [] };
    return applyFieldOverrides({
      data: filled,
      fieldConfig,
      theme,
      timeZone: scene.timezone,
      replaceVariables: (text) => text,
    });
  }, [data.series, panel, theme, scene.timezone]);
  const notices = new Set(data.series.flatMap((frame) => frame.meta?.notices?.map(({ text }) => text) ?? []));
  const annotations = scene.annotations
    .filter(({ filter }) => !filter || filter.ids.includes(panel.id ?? NaN) !== Boolean(filter.exclude))
    .flatMap((annotation) => annotation.frames);
  const error = data.errors?.[0]?.message;
  return (
    <div ref={box} className="panel">
      {size && (
        <PanelChrome
          {...size}
          title={templateService.replace(panel.title)}
          description={[panel.description, ...notices].join(' ').trim()}
          loadingState={data.state}
          actions={actions}
        >
          {(width: number, height: number) =>
            frames.length > 0 ? (
              <Visual
                {...{ frames, width, height }}
                type={panel.type}
                range={data.timeRange}
                timezone={scene.timezone}
                annotations={annotations}
              />
            ) : (
              data.state === LoadingState.Done && (
                <Text color={error ? 'error' : 'secondary'}>{error ?? 'No data'}</Text>
              )
            )
          }
        </PanelChrome>
      )}
    </div>
  );
}
