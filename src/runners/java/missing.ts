import type { TestPlan } from '../test-plan.js';

/** How Maven says that it is offline and lacks a package, whose name is captured. An old Surefire has its own way. */
export const mavenLacks =
  /offline (?:mode and|but) the artifact (\S+)|ArtifactsNotFoundException: Missing:[^]{1,60}?1\) (\S+)/;
/** The same for a plugin that a command names, and for Gradle. */
const othersLack =
  /No plugin found for prefix '(.+?)'|No cached version (?:of|listing for) (\S+) available for offline|Plugin \[id: '(.+?)'.*\] was not found/;
const noDistribution =
  /(?:Downloading|Failed to fetch) https?:\S+\/((?:gradle|apache-maven)-[^\s/]+?)(?:-bin|-all)?\.(?:zip|tar)/;
const noJdk =
  /JAVA_HOME(?: environment variable)? is (?:not|set to an invalid)[^\n.]*|No compiler is provided in this environment|release version \d+ not supported|invalid (?:target|source) release: [\d.]+|Cannot find a Java installation|No matching toolchains found|Gradle requires JVM \d+|compiled by a more recent version of the Java Runtime|class file has wrong version [\d.]+|Unsupported class file major version \d+/;

export function missingDependency(text: string, { command }: TestPlan): string | undefined {
  const name = (mavenLacks.exec(text) ?? othersLack.exec(text) ?? noDistribution.exec(text))?.slice(1).find(Boolean);
  if (name) return `"${name}" has not been downloaded, and tests run offline. Run "${command}" once, then try again.`;
  const complaint = noJdk.exec(text)?.[0];
  return complaint && `the JDK that the build needs ("${complaint}"). Install it, and point JAVA_HOME at it.`;
}
