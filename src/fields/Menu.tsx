import { css } from '@emotion/css';
import type { GrafanaTheme2 } from '@grafana/data';
import { Button, Icon, useStyles2 } from '@grafana/ui';
import { type RefObject, useEffect, useLayoutEffect, useRef } from 'react';

import { labelOf, maxOptions, type Option } from './choices';
import type { Options } from './useOptions';

interface Props extends Options {
  id: string;
  anchor: RefObject<HTMLElement | null>;
  chosen: string[];
  /** The option that the arrow keys have reached. */
  active?: Option;
  onChoose: (option: Option) => void;
}

/** A picker's options. They lie in the browser's top layer, so that no dialog or pane cuts them off. */
export function Menu({ id, anchor, options, loading, error, retry, chosen, active, onChoose }: Props) {
  const styles = useStyles2(getStyles);
  const menu = useRef<HTMLDivElement>(null);
  useLayoutEffect(() => {
    menu.current?.setAttribute('popover', 'manual');
    menu.current?.showPopover();
  }, []);
  useLayoutEffect(() => {
    const follow = () => menu.current && anchor.current && place(menu.current, anchor.current);
    follow();
    window.addEventListener('scroll', follow, true);
    window.addEventListener('resize', follow);
    return () => {
      window.removeEventListener('scroll', follow, true);
      window.removeEventListener('resize', follow);
    };
  });
  useEffect(() => {
    document.getElementById(`${id}-active`)?.scrollIntoView({ block: 'nearest' });
  }, [id, active?.value]);
  return (
    // The input keeps the focus, or it would save its half-typed text before the click arrives.
    <div ref={menu} className={styles.menu} tabIndex={-1} onMouseDown={(event) => event.preventDefault()}>
      <div id={id} role="listbox" aria-busy={loading}>
        {options.slice(0, maxOptions).map((option) => (
          <div
            key={option.value}
            id={option === active ? `${id}-active` : undefined}
            role="option"
            aria-selected={chosen.includes(option.value)}
            className={styles.option}
            onClick={() => onChoose(option)}
          >
            <div>
              <div>{labelOf(option)}</div>
              {option.description && <small>{option.description}</small>}
            </div>
            {chosen.includes(option.value) && <Icon name="check" />}
          </div>
        ))}
      </div>
      {error && (
        <div role="alert" className={styles.status}>
          <span className={styles.error}>The options could not be loaded: {error}</span>
          <Button variant="secondary" size="sm" tabIndex={-1} onClick={retry}>
            Try again
          </Button>
        </div>
      )}
      {loading && <div className={styles.status}>Loading…</div>}
      {!loading && !error && options.length === 0 && <div className={styles.status}>No options</div>}
      {options.length > maxOptions && <div className={styles.status}>Type to narrow the search</div>}
    </div>
  );
}

const [tallest, gap] = [400, 4];

/** Under the field, or above it where there is more room. */
function place(menu: HTMLElement, anchor: HTMLElement) {
  const { top, bottom, left, width } = anchor.getBoundingClientRect();
  const { clientWidth, clientHeight } = document.documentElement;
  const below = clientHeight - bottom;
  const down = below >= Math.min(menu.scrollHeight + 2 * gap, tallest, top);
  menu.style.minWidth = `${width}px`;
  menu.style.maxHeight = `${Math.min(tallest, (down ? below : top) - 2 * gap)}px`;
  menu.style.top = `${down ? bottom + gap : top - gap - menu.offsetHeight}px`;
  menu.style.left = `${Math.max(0, Math.min(left, clientWidth - menu.offsetWidth - gap))}px`;
}

const getStyles = ({ colors, shadows, shape, spacing, typography }: GrafanaTheme2) => ({
  menu: css({
    position: 'fixed',
    inset: 'auto',
    width: 'max-content',
    maxWidth: 'min(480px, 100vw)',
    margin: 0,
    padding: 0,
    overflowWrap: 'anywhere',
    color: colors.text.primary,
    background: colors.background.elevated,
    border: `1px solid ${colors.border.weak}`,
    borderRadius: shape.radius.default,
    boxShadow: shadows.z3,
  }),
  option: css({
    display: 'flex',
    alignItems: 'center',
    justifyContent: 'space-between',
    gap: spacing(1),
    padding: spacing(0.75, 1),
    cursor: 'pointer',
    small: { display: 'block', color: colors.text.secondary, fontSize: typography.bodySmall.fontSize },
    '&:hover': { background: colors.action.hover },
    '&[id]': { background: colors.action.focus, boxShadow: `inset 2px 0 ${colors.primary.border}` },
  }),
  status: css({
    display: 'grid',
    justifyItems: 'start',
    gap: spacing(1),
    padding: spacing(1),
    color: colors.text.secondary,
  }),
  error: css({ color: colors.error.text }),
});
