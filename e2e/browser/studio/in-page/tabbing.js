// Runs in the page, so it uses nothing from outside its one function.

/** Moves the focus to before the first control, and returns a record of where Tab then takes it. */
export function startTabbing() {
  const root = document.querySelector(':modal') ?? document.body;
  const before = { focused: document.activeElement, left: scrollX, top: scrollY };
  const roles = ['button', 'link', 'checkbox', 'radio', 'switch', 'slider', 'tab', 'option', 'treeitem', 'menuitem'];
  const selector = ['a[href], button, input, select, textarea, summary, [tabindex="0"]', ...roles.map(role => `[role=${role}]`)].join();
  const isUsable = control =>
    control.checkVisibility({ visibilityProperty: true }) && !control.matches(':disabled') && !control.closest('[inert]');
  const controls = [...root.querySelectorAll(selector)].filter(isUsable);
  const labelOf = control => control.ariaLabel ?? (control.labels?.[0] ?? control).textContent;
  const nameOf = control => `the ${control.localName} "${labelOf(control).trim().slice(0, 50)}"`;

  // Tab stops once in such a group, and the arrow keys move within it.
  const groups = '[role=radiogroup], [role=tablist], [role=listbox], [role=tree], [role=grid], [role=toolbar], [role=menu]';
  const stopOf = control => control.type === 'radio' && control.name ? `radios ${control.name}` : control.closest(groups) ?? control;

  /** Returns the rings of a control, and of the label or card around it. One that cannot be seen has none. */
  function rings(control) {
    return [control, control.parentElement, control.closest('label, li')].map(element => {
      if (!element?.checkVisibility({ opacityProperty: true })) return '';
      const { outline, outlineStyle, outlineWidth, outlineColor, boxShadow } = getComputedStyle(element);
      const outlined = outlineStyle !== 'none' && outlineWidth !== '0px' && outlineColor !== 'rgba(0, 0, 0, 0)';
      return `${outlined && outline} ${boxShadow}`;
    }).join();
  }

  function isCovered(control) {
    if (getComputedStyle(control).pointerEvents === 'none') return false;
    const points = [...control.getClientRects()]
      .flatMap(({ x, y, width, height }) => [0.1, 0.5, 0.9].map(at => [x + at * width, y + at * height]));
    return !points.some(point => {
      const top = document.elementFromPoint(...point);
      return top && (control.contains(top) || control.closest('label')?.contains(top) || top.closest('#toasts'));
    });
  }

  const hadIndex = root.hasAttribute('tabindex');
  if (!hadIndex) root.tabIndex = -1;
  root.focus();
  const resting = new Map(controls.map(control => [control, rings(control)]));
  const visited = [];

  return {
    /** Notes where a press of Tab has led. It returns nothing once the focus has left the page, or has come round. */
    arrive() {
      const control = document.activeElement;
      if (control === root || !root.contains(control) || visited.includes(control)) return undefined;
      visited.push(control);
      const { x, y, width, height } = control.getBoundingClientRect();
      return {
        name: nameOf(control),
        ringed: rings(control) !== resting.get(control),
        covered: isCovered(control),
        surroundings: { x: x - 16, y: y - 16, width: width + 32, height: height + 32 },
      };
    },
    blur: () => visited.at(-1).blur(),
    refocus: () => visited.at(-1).focus(),

    /** Puts the page back as it was, and names the controls that Tab did not reach. */
    finish() {
      const reached = new Set(visited.map(stopOf));
      const missed = controls.filter(control => control.isConnected && isUsable(control) && !reached.has(stopOf(control)));
      if (!hadIndex) root.removeAttribute('tabindex');
      before.focused?.focus({ preventScroll: true });
      scrollTo(before);
      return missed.map(nameOf);
    },
  };
}
