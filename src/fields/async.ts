import { useCallback, useEffect, useLayoutEffect, useRef, useState } from 'react';

import { messageOf } from '../source/resources';

export interface Loaded<T> {
  value?: T;
  error?: string;
  loading: boolean;
  reload: () => void;
}

/** Runs load whenever it changes, and never shows the result of an earlier one. */
export function useLoaded<T>(load: () => Promise<T>): Loaded<T> {
  const [round, setRound] = useState(0);
  const [result, setResult] = useState<{ of: typeof load; value?: T; error?: string }>();
  useEffect(() => {
    let current = true;
    load().then(
      (value) => current && setResult({ of: load, value }),
      (error: unknown) => current && setResult({ of: load, error: messageOf(error) })
    );
    return () => {
      current = false;
    };
  }, [load, round]);
  const reload = useCallback(() => setRound((n) => n + 1), []);
  return result?.of === load ? { ...result, loading: false, reload } : { loading: true, reload };
}

/** Tracks something that the user starts, such as saving. */
export function useAction() {
  const [state, setState] = useState<{ busy: boolean; error?: string }>({ busy: false });
  const run = (action: () => Promise<unknown>) => {
    setState({ busy: true });
    action().then(
      () => setState({ busy: false }),
      (error: unknown) => setState({ busy: false, error: messageOf(error) })
    );
  };
  return { ...state, run };
}

/** Whether the component is still shown, for work that may outlast it. */
export function useMounted() {
  const mounted = useRef(false);
  useEffect(() => {
    mounted.current = true;
    return () => {
      mounted.current = false;
    };
  }, []);
  return mounted;
}

/** The value of the newest render, for work that outlives the render which started it. */
export function useLatest<T>(value: T) {
  const latest = useRef(value);
  useLayoutEffect(() => {
    latest.current = value;
  });
  return latest;
}
