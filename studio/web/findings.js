// What a bake dropped, repaired or relaxed.
import { h } from './dom.js';
import { count } from './format.js';
import { notice } from './widgets.js';
import { reworded, title } from './words.js';

/**
 * Returns a notice for each kind of finding, with the warnings first.
 * @param {import('./types.js').Finding[]} findings
 * @param {(code: string) => import('./dom.js').Child} [mark] Gives what follows a kind's title.
 */
export function findingNotices(findings, mark) {
  if (findings.length === 0) return [notice('good', 'Nothing was dropped, repaired or relaxed.')];
  const warningsFirst = findings.toSorted((a, b) => Number(a.severity === 'info') - Number(b.severity === 'info'));
  return [...new Set(warningsFirst.map(({ code }) => code))].map(code => {
    const alike = warningsFirst.filter(finding => finding.code === code);
    const [first, ...rest] = alike.map(({ message }) => h('p', '', reworded(message)));
    return notice(alike[0].severity === 'info' ? 'plain' : 'warn',
      h('strong', { title: code }, title(code), mark?.(code)),
      first,
      rest.length > 0 && h('details', {}, h('summary', {}, `${count(rest.length)} more like this`), rest));
  });
}
