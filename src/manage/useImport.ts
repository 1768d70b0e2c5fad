import { AppEvents } from '@grafana/data';
import { getAppEvents } from '@grafana/runtime';
import { useEffect, useRef, useState } from 'react';

import { useMounted } from '../fields/async';
import { check } from './check';
import type { Labels } from './fieldNames';
import { counted } from './receipt';
import { useSaving } from './saving';
import type { Upload } from './send';
import { type Account, emptyAccount, spellAccount, store } from './store';

export interface Progress {
  storing: boolean;
  /** From 0 to 1. */
  done: number;
}

/** An account, and what it takes to go on from there. */
export interface Outcome {
  account: Account;
  upload: Upload;
}

/** Checks a file and stores it. Once anything has been sent to be stored, there is an outcome however it ends. */
export function useImport(prepare: (signal: AbortSignal) => Promise<Upload>, labels: Labels) {
  const [progress, setProgress] = useState<Progress>({ storing: false, done: 0 });
  const [outcome, setOutcome] = useState<Outcome>();
  const [tried, setTried] = useState<{ prepare: typeof prepare }>();
  const mounted = useMounted();
  const running = useRef<AbortController>(undefined);
  const { busy, message, save } = useSaving('Nothing was stored', labels, async (ask) => {
    const { signal } = (running.current = new AbortController());
    setTried({ prepare });
    setProgress({ storing: Boolean(outcome), done: 0 });
    const upload = await prepare(signal);
    const account =
      outcome?.account ?? emptyAccount(await check(upload, (done) => setProgress({ storing: false, done })));
    const { hidden } = account.plan;
    if (hidden > 0 && !outcome) {
      ask(`Your labels will not show ${counted(hidden, 'features')} of this file.`, 'Import and lock me out');
    }
    const ended = await store(upload, account, (done) => setProgress({ storing: true, done }));
    setOutcome({ upload, account: ended });
    if (!mounted.current) {
      // The user has gone to another page of Grafana, and the import has run on.
      const [{ name }, title] = ended.failure
        ? [AppEvents.alertError, 'The import did not finish']
        : [AppEvents.alertSuccess, 'The import has finished'];
      getAppEvents().publish({ type: name, payload: [title, spellAccount(ended, upload).join(' ')] });
    }
  });
  useEffect(() => {
    if (busy) {
      const warn = (event: Event) => event.preventDefault();
      window.addEventListener('beforeunload', warn);
      return () => window.removeEventListener('beforeunload', warn);
    }
  }, [busy]);
  return {
    start: save,
    stop: () => running.current?.abort(new Error('The import was stopped')),
    progress: busy ? progress : undefined,
    outcome,
    // It is about the options with which the import ran.
    message: tried?.prepare === prepare && message,
  };
}
