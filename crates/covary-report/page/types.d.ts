// The data that src/page/data.rs writes. A place is a whole number from 0 to 4095 along an axis.

declare const Plot: typeof import("@observablehq/plot");

interface Data {
  title: string | null;
  version: string;
  rows: number;
  columns: number;
  tested: number;
  discoveries: number;
  fdr: number;
  measures: string[];
  given: string[];
  names: string[];
  target: number | null;
  pairs: Pair[];
  matrix: { columns: number[]; strengths: (number | null)[]; sampled: number | null };
  groups: Part<Part<string>>;
  skipped: Part<[string, Part<string>]>;
  remarks: Part<string>;
}

/** The start of a list, and the length of the whole. */
interface Part<T> {
  shown: T[];
  count: number;
}

interface Pair {
  /** Its position in the scan, which the page fills in. */
  id: number;
  x: number;
  y: number;
  n: number;
  strength: number;
  p: number;
  q: number;
  found: boolean;
  shape: string;
  confidence: number | null;
  measures: (number | null)[];
  notes: Note[];
  /** Its place in the gallery, if it stands for its fact. */
  lead?: number;
  repeats?: number;
  /** The group of near-duplicates that holds both of its columns. */
  group?: number;
  portrait?: Portrait;
}

interface Note {
  kind: "reversal" | "explained" | "leak" | "dependent" | "other";
  text: string;
}

interface Portrait {
  /** Plain words and names, by turns. */
  sentence: string[];
  plot: Picture;
  split?: Picture & Split;
  pearson: number | null;
  missed: boolean;
  map?: Point;
  alike: [id: number, similarity: number][];
}

type Point = [x: number, y: number];
type Segment = [x1: number, y1: number, x2: number, y2: number];

type Picture = {
  x: Axis;
  y: Axis;
  caveats?: string[];
  /** Each function's value in hundredths, at a place or at the index of a level. */
  curves?: { x: Point[]; y: Point[]; correlation: number; rows: number };
} & (Points | Density | Boxes | Mosaic | Counts | Split);

interface Axis {
  title: string;
  remark?: string;
  ticks: [place: number, label: string][];
  levels: boolean;
  ordered: boolean;
}

interface Points {
  kind: "points";
  points: string;
}

interface Density {
  kind: "density";
  across: Bins;
  up: Bins;
  shades: string;
  fullest: number;
}

interface Bins {
  start: number;
  width: number;
  count: number;
}

interface Boxes {
  kind: "boxes";
  boxes: { n: number; at: number[]; beyond: number[]; median: string }[];
}

interface Mosaic {
  kind: "mosaic";
  counts: number[][];
  bands: [low: number, high: number][];
}

interface Counts {
  kind: "counts";
  counts: number[][];
}

interface Split {
  kind: "split";
  by: string;
  ordered: boolean;
  groups: { name: string; points: string; trend: Segment | null }[];
  trend: Segment | null;
}

type Mark = import("@observablehq/plot").Markish;
type Child = Node | string | null | undefined | false;
