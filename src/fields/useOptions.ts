import { useEffect, useState } from 'react';

import { messageOf } from '../source/resources';
import { useLatest } from './async';
import { type Choice, type Choices, matching, type Option, toOption } from './choices';

export interface Options {
  options: Option[];
  loading: boolean;
  error?: string;
  retry: () => void;
}

const typingPause = 200;

/** The options that match a search. Each opening of the menu looks them up anew. */
export function useOptions(choices: Choices, search: string, open: boolean): Options {
  const latest = useLatest(choices);
  const [round, setRound] = useState(0);
  const [result, setResult] = useState<{ asked: string; found?: Choice[]; error?: string }>();
  const asked = typeof choices === 'function' ? search : '';
  const wanted = open && !Array.isArray(choices);
  useEffect(() => {
    const source = latest.current;
    if (!wanted || Array.isArray(source)) {
      return;
    }
    let current = true;
    const lookUp = () =>
      (typeof source === 'function' ? source(asked) : source.load()).then(
        (found) => current && setResult({ asked, found }),
        (error: unknown) => current && setResult({ asked, error: messageOf(error) })
      );
    const timer = setTimeout(() => void lookUp(), asked ? typingPause : 0);
    return () => {
      current = false;
      clearTimeout(timer);
      setResult(undefined);
    };
  }, [latest, wanted, asked, round]);

  const answer = result?.asked === asked ? result : undefined;
  const all = (Array.isArray(choices) ? choices : (answer?.found ?? [])).map(toOption);
  return {
    options: typeof choices === 'function' ? all : matching(all, search),
    loading: wanted && !answer,
    error: answer?.error,
    retry: () => setRound(round + 1),
  };
}
