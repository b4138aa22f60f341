/** A drawing that is laid out to fit: it is not panned, zoomed or edited. */
export const STILL_FLOW = {
  nodesDraggable: false,
  nodesConnectable: false,
  nodesFocusable: false,
  edgesFocusable: false,
  elementsSelectable: false,
  panOnDrag: false,
  panActivationKeyCode: null,
  zoomOnScroll: false,
  zoomOnPinch: false,
  zoomOnDoubleClick: false,
  preventScrolling: false,
  attributionPosition: "bottom-right",
} as const;
