/** The parts of SARIF 2.1.0 that oncely reads. */

type Strings = Record<string, { text?: string }>;

export interface Rule {
  id?: string;
  shortDescription?: { text?: string };
  fullDescription?: { text?: string };
  helpUri?: string;
  messageStrings?: Strings;
  defaultConfiguration?: { level?: string };
  properties?: { 'security-severity'?: string };
}

interface Component {
  name?: string;
  rules?: Rule[];
  globalMessageStrings?: Strings;
}

interface Location {
  physicalLocation?: {
    artifactLocation?: { uri?: string; index?: number };
    region?: { startLine?: number; startColumn?: number; snippet?: { text?: string } };
  };
  logicalLocations?: { name?: string; fullyQualifiedName?: string }[];
}

export interface Result {
  ruleId?: string;
  ruleIndex?: number;
  rule?: { id?: string; index?: number; toolComponent?: { index?: number } };
  kind?: string;
  level?: string;
  message?: { text?: string; markdown?: string; id?: string; arguments?: string[] };
  locations?: Location[];
  fingerprints?: Record<string, string>;
  partialFingerprints?: Record<string, string>;
  suppressions?: { status?: string }[];
  baselineState?: string;
}

export interface Run {
  tool?: { driver?: Component; extensions?: Component[] };
  artifacts?: { location?: { uri?: string } }[];
  originalUriBaseIds?: Record<string, { uri?: string }>;
  invocations?: Invocation[];
  results?: Result[];
}

export interface Invocation {
  executionSuccessful?: boolean;
  exitCode?: number;
  workingDirectory?: { uri?: string };
  toolExecutionNotifications?: Notification[];
  toolConfigurationNotifications?: Notification[];
}

interface Notification {
  level?: string;
  message?: { text?: string };
}
