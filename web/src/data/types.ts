// The JSON of internal/api and internal/web, as far as the page reads it.

export interface Status {
  phase: string;
  substatus?: string;
  result?: string;
}

interface Stop {
  reason?: string;
  diagnostic?: string;
  retryAt?: string;
  next?: { text: string; command: string }[];
}

export interface Usage {
  inputTokens?: number;
  outputTokens?: number;
  usd?: number;
}

/** How many of the agents' attempts a sum stands for. */
export interface Coverage {
  attempts: number;
  withTokens: number;
  withCost: number;
}

export interface Period {
  started?: string;
  ended?: string;
}

export interface Attempt extends Period {
  stage: string;
  agent?: string;
  ending?: string;
  usage?: Usage;
}

export interface Check {
  id: string;
  run: string;
  passed: boolean;
  skipped?: boolean;
  outcome?: string;
  summary?: string;
  failsOnBaseline?: boolean;
  /** In nanoseconds. */
  duration?: number;
}

export interface Task extends Status, Stop, Period {
  id: number;
  title: string;
  stage?: string;
  dependencies?: number[];
  description?: string;
  agent?: string;
  run?: string;
  worker?: string;
  waiting?: string;
  sessionId?: string;
  request?: { question?: boolean; tool?: string; detail: string; options?: string[] };
  branch?: string;
  workspace?: string;
  commit?: string;
  changedFiles?: number;
  snapshots: string[];
  conflicts?: string[];
  protected?: string[];
  checks?: Check[];
  report?: string;
  remarks?: string[];
  note?: string;
  overrides?: string[];
  attempts?: Attempt[];
  usage?: Usage;
  usageCoverage?: Coverage;
  waitsForPerson?: boolean;
  actions?: string[];
}

export interface Workflow extends Status, Stop, Period {
  workflow: string;
  item?: string;
  target?: string;
  counts?: Record<string, number>;
  finished?: boolean;
  needsPerson?: boolean;
  engineDown?: boolean;
  sharedWorkspace?: boolean;
  integrationBranch?: string;
  usage?: Usage;
  usageCoverage?: Coverage;
  /** The workflow's own task, number 0. */
  integration?: Task;
  tasks?: Task[];
  actions?: string[];
}

export interface Overview {
  queue: Workflow[];
  planning: Workflow[];
  reviewed: Workflow[];
  items?: Workflow[];
  problem?: string;
}

export interface Project {
  name: string;
  root: string;
  verdicts: Record<string, { task: string[]; workflow: string[] | null; downstream?: string[] }>;
  statuses: { status: string; final: boolean }[];
}

export interface RunChange extends Workflow {
  fresh?: boolean;
  problem?: string;
}

export interface ServerEvent {
  project?: Project;
  overview?: Overview;
  runs?: RunChange[];
}

export interface Question {
  text: string;
  flag: string;
  choices?: string[];
}

export interface Hunk {
  old: number;
  new: number;
  heading?: string;
  lines: string[];
}

export interface ChangedFile {
  path: string;
  oldPath?: string;
  change: string;
  added: number;
  removed: number;
  binary?: boolean;
  mode?: string;
  hunks?: Hunk[];
}

export interface Changes {
  files: ChangedFile[];
  partial?: boolean;
  remarks?: string[];
}

export interface Snapshot {
  name: string;
  workflow: string;
  task?: number;
  item?: string;
  time?: string;
}

export interface Item {
  id: string;
  title: string;
  type: string;
  status: string;
  priority: string;
  path: string;
  owner?: string;
  due?: string;
  blockReason?: string;
  conclusion?: string;
  body?: string;
}
