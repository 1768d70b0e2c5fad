import { css } from '@emotion/css';
import type { GrafanaTheme2 } from '@grafana/data';
import { Modal, Stack, useStyles2 } from '@grafana/ui';
import { type MouseEvent, type PropsWithChildren, type ReactNode, useEffect, useState } from 'react';

const buttonOf = (event: MouseEvent) => (event.target as Element).closest('button');

interface Props extends PropsWithChildren {
  title: string;
  /** It holds the user's work from the start. */
  used?: boolean;
  onDismiss: () => void;
}

/** A modal that no slip closes: not a click beside it, nor a double click, nor Escape once it has been used. */
export function Dialog({ title, onDismiss, children, ...props }: Props) {
  const styles = useStyles2(getStyles);
  const [used, setUsed] = useState(props.used);
  useEffect(() => {
    const escape = (event: KeyboardEvent) => {
      if (event.key === 'Escape') {
        event.stopPropagation(); // Grafana's own shortcut would close the panel editor, and the dialog with it
        if (!used && !event.defaultPrevented) {
          onDismiss();
        }
      }
    };
    document.documentElement.addEventListener('keydown', escape);
    return () => document.documentElement.removeEventListener('keydown', escape);
  }, [used, onDismiss]);
  const markUsed = () => setUsed(true);
  // The second click of a double click would land on whichever button has taken the first one's place.
  const click = (event: MouseEvent) => {
    markUsed();
    if (event.detail > 1 && buttonOf(event)) {
      event.stopPropagation();
    }
  };
  return (
    <Modal
      title={title}
      isOpen
      closeOnEscape={false}
      closeOnBackdropClick={false}
      onDismiss={onDismiss}
      contentClassName={styles.content}
    >
      <div className={styles.column} onClickCapture={click} onChangeCapture={markUsed} onDropCapture={markUsed}>
        {children}
      </div>
    </Modal>
  );
}

interface FooterProps extends PropsWithChildren {
  /** An error or a question, which stays in sight with the buttons. */
  message?: ReactNode;
  /** Buttons for the left side. */
  aside?: ReactNode;
}

export function Footer({ message, aside, children }: FooterProps) {
  // A field saves its text on losing the focus, which may move the buttons. So it loses it only once the click is whole.
  const holdFocus = (event: MouseEvent) => buttonOf(event) && event.preventDefault();
  const moveFocus = (event: MouseEvent) => buttonOf(event)?.focus();
  return (
    <div className={useStyles2(getStyles).footer} onMouseDown={holdFocus} onClickCapture={moveFocus}>
      {message}
      <Stack justifyContent="space-between" wrap="wrap">
        <Stack gap={0} wrap="wrap">
          {aside}
        </Stack>
        <Stack gap={2} wrap="wrap" justifyContent="flex-end" grow={1}>
          {children}
        </Stack>
      </Stack>
    </div>
  );
}

const getStyles = (theme: GrafanaTheme2) => ({
  content: css({ paddingBottom: 0, marginBottom: 0, scrollPaddingBottom: theme.spacing(10) }),
  column: css({ display: 'flex', flexDirection: 'column', gap: theme.spacing(1.5) }),
  footer: css({
    position: 'sticky',
    bottom: 0,
    zIndex: 2,
    display: 'flex',
    flexDirection: 'column',
    gap: theme.spacing(1.5),
    padding: theme.spacing(1.5, 0, 3),
    background: theme.colors.background.primary,
  }),
});
