import type { Copy } from '../workspace/copy/copy.js';
import type { TestPlan } from './test-plan.js';

/** What an ecosystem needs beyond a copy of the files. What it does not ask for is found by trial, which is slower. */
export interface SandboxNeeds {
  /** Where its toolchains and package caches live. Each is linked into the private home, and can only be read. */
  toolchains?: Toolchains;
  /** Matches the variables that tie a process to the one that started it. Runs do not inherit them. */
  parentVariables?: RegExp;
  /** The names of its manifests that lead to other folders by path, as a Go `replace` does. */
  linkingManifests?: readonly string[];
  /** Picks the root-relative paths that are not copied, as `furnish` stands in for them. */
  standsIn?(root: string, listing: Listing): (file: string) => boolean;
  /** Called once for every sandbox, after the files are copied. What it adds to the tree is there for every run. */
  furnish?(site: SandboxSite): Promise<Furnishing> | Furnishing;
}

/** Paths with white space between them, by the user's folder that they lie in. */
export type Toolchains = Partial<Record<'home' | 'cache' | 'config' | 'data' | 'state', string>>;

/** The workspace, by root-relative path. */
export interface Listing {
  /** Those that git does not ignore. */
  files: readonly string[];
  ignoredFolders: readonly string[];
  /** Symbolic links, ignored or not. */
  links: readonly string[];
}

/** A sandbox that is being made. */
export interface SandboxSite {
  copy: Copy;
  listing: Listing;
  plan: TestPlan;
  /** The user's environment, with the project's additions. */
  env: NodeJS.ProcessEnv;
  home: PrivateHome;
  /** Holds all of the sandbox, and is not reset. Its path repeats from one sandbox of a workspace to the next. */
  folder: string;
  /** Whether the system makes all that lies outside the sandbox read-only. */
  hasWall: boolean;
  /** Where a guard in the runtime finds its rules. */
  rulesFile: string;
}

/** The home folder that runs get. It lies in the copy's tree, and so is reset with it. */
export interface PrivateHome {
  folder: string;
  /** The user's own. */
  real: string;
  /** Where this system keeps a user's settings, relative to either. */
  config: string;
  /** The variables that lead there. An undefined one has a default that does. */
  env: NodeJS.ProcessEnv;
}

/** What an ecosystem has set up in one sandbox. Paths are absolute unless it says otherwise. */
export interface Furnishing {
  /** The variables to set, or to unset, in a run's `env`. */
  variables?(env: NodeJS.ProcessEnv, isOffline: boolean): NodeJS.ProcessEnv;
  /** Folders outside the tree that runs write in. They must carry no verdict from one run to the next. */
  writable?: string[];
  /** Real folders that runs read, and that no link in the tree leads to. */
  readable?: string[];
  /** Root-relative paths that it made, and that git in the copy must not list. */
  excluded?: string[];
  /** Root-relative packages that are only linked. One that a test writes in is then copied. */
  linked?: string[];
  /** Whether runtime/sandbox has a guard that confines its code here. */
  isGuarded?: boolean;
  download?: Download;
  /** Before each run. */
  reset?(): void;
  /** After the sandbox is removed. */
  close?(): void;
}

/** For a tool that fetches dependencies as it tests: a command that does the same, and runs none of the project's code. */
export interface Download {
  /** Matches the output of a run that needed it. */
  sign: RegExp;
  command: string[];
  env?: NodeJS.ProcessEnv;
  /** The folder that it fills. */
  cache?: string;
  /** For a tool that cannot read a manifest without running it: readies the command to fetch what a run named. */
  order?(output: string): Order;
}

/** A run names only the first things that it lacks, so one order may follow another. */
export interface Order {
  names: string[];
  /** A folder of ours. The command starts there, with none of the project's variables. */
  cwd: string;
  env: NodeJS.ProcessEnv;
  onFetched(): void;
}
