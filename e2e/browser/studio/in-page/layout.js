// Runs in the page, so it uses nothing from outside its one function.

/**
 * Describes each text or control that is drawn over another, each text that is cut off, and a page that scrolls sideways.
 * @returns {string[]}
 */
export function layoutFaults() {
  const slack = 1.5; // Pixels, for rounding.
  const root = document.querySelector(':modal') ?? document.body;
  const faults = new Set();

  const quoted = text => `"${text.trim().slice(0, 50)}"`;
  const nameOf = control => `the ${control.localName} ${quoted(control.ariaLabel ?? (control.labels?.[0] ?? control).textContent)}`;
  const isShown = element => element.checkVisibility({ opacityProperty: true, visibilityProperty: true });
  const lineage = element => element ? [element, ...lineage(element === root ? null : element.parentElement)] : [];
  const common = (a, b) => ({
    left: Math.max(a.left, b.left), right: Math.min(a.right, b.right), top: Math.max(a.top, b.top), bottom: Math.min(a.bottom, b.bottom),
  });
  const hasArea = box => box.right - box.left > slack && box.bottom - box.top > slack;
  const leaves = (box, frame) =>
    Math.max(frame.left - box.left, box.right - frame.right, frame.top - box.top, box.bottom - frame.bottom) > slack;

  // What floats, such as a toast, is meant to pass over the page. So only pieces of one layer are compared.
  const floats = element => /fixed|sticky/.test(getComputedStyle(element).position) || element.matches(':popover-open');
  const layerOf = element => lineage(element).find(floats);

  /** Returns the part of a box that its ancestors let show, and whether one hides a part that no scrolling brings back. */
  function crop(box, element) {
    let cut = false;
    let scrolls = false;
    for (const ancestor of lineage(element)) {
      const { overflow, display, position } = getComputedStyle(ancestor);
      if (overflow !== 'visible' && display !== 'inline') {
        const frame = ancestor.getBoundingClientRect();
        if (!hasArea(frame)) return { box: frame, cut: false }; // It is only for screen readers.
        scrolls ||= /auto|scroll/.test(overflow);
        cut ||= !scrolls && leaves(box, frame);
        box = common(box, frame);
      }
      if (position === 'fixed') break;
    }
    return { box, cut };
  }

  /** Returns the nearest box that is painted around a text, such as a button or a panel. */
  const frameOf = element => lineage(element).find(each => {
    const { backgroundColor, borderLeftWidth, display } = getComputedStyle(each);
    return each !== document.body && display !== 'contents' && (backgroundColor !== 'rgba(0, 0, 0, 0)' || borderLeftWidth !== '0px');
  });

  const pieces = [];
  const range = document.createRange();
  for (const texts = document.createTreeWalker(root, NodeFilter.SHOW_TEXT); texts.nextNode();) {
    const node = texts.currentNode;
    const { data, parentElement: element } = node;
    if (!data.trim() || !isShown(element) || element.matches('details:not([open]), textarea')) continue;
    range.selectNode(node);
    const name = `the text ${quoted(data)}`;
    for (const { left, right, top, bottom, height } of range.getClientRects()) {
      // A line's box is taller than its letters, and those of close lines overlap.
      const { box, cut } = crop({ left, right, top: top + height / 5, bottom: bottom - height / 5 }, element);
      const frame = frameOf(element)?.getBoundingClientRect();
      if (cut) faults.add(`${name} is clipped`);
      if (!hasArea(box)) continue;
      if (frame && leaves(box, frame)) faults.add(`${name} spills out of its box`);
      if (box.left + scrollX < -slack || box.right + scrollX > innerWidth + slack) faults.add(`${name} runs off the screen`);
      pieces.push({ name, node, box, layer: layerOf(element) });
    }
  }

  const ruler = new OffscreenCanvas(1, 1).getContext('2d');
  for (const element of root.querySelectorAll('button, .button, input, select, textarea')) {
    const style = getComputedStyle(element);
    if (!isShown(element) || style.pointerEvents === 'none') continue;
    const { box, cut } = crop(element.getBoundingClientRect(), element.parentElement);
    if (cut) faults.add(`${nameOf(element)} is clipped`);
    if (hasArea(box)) pieces.push({ name: nameOf(element), node: element, box, layer: layerOf(element) });

    // What was typed can be scrolled to. A placeholder, or a menu's choice, cannot.
    const words = element.matches('input:placeholder-shown') ? element.placeholder : element.selectedOptions?.[0]?.label ?? '';
    ruler.font = `${style.fontWeight} ${style.fontSize} ${style.fontFamily}`;
    const room = element.clientWidth - parseFloat(style.paddingLeft) - parseFloat(style.paddingRight);
    if (words && ruler.measureText(words).width > room + slack) faults.add(`the text ${quoted(words)} is clipped in ${nameOf(element)}`);
  }

  const holds = (outer, inner) => outer.node.contains(inner.node);
  for (const [i, a] of pieces.entries()) {
    for (const b of pieces.slice(0, i)) {
      if (a.layer !== b.layer || !hasArea(common(a.box, b.box))) continue;
      if (!holds(a, b) && !holds(b, a)) faults.add(`${a.name} overlaps ${b.name}`);
    }
  }

  for (const { scrollWidth, clientWidth, localName } of [document.documentElement, ...document.querySelectorAll(':modal')]) {
    if (scrollWidth > clientWidth) faults.add(`<${localName}> scrolls sideways, by ${scrollWidth - clientWidth} px`);
  }
  return [...faults];
}
