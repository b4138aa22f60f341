export const MOST_MIRROR_SERIES = 200;

export type Labels = Record<string, string>;
export type Sample = [labels: Labels, value: number];

export interface Family {
  name: string;
  help: string;
  samples: Sample[];
}
