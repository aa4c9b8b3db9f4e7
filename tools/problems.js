// Runs in the page: returns the rendering problems of the open notebook, by cell index.
cellIndices => panel.content.widgets.flatMap((cell, index) => {
  if (cellIndices && !cellIndices.includes(index)) return [];
  const problems = [];
  const addProblem = (kind, text) =>
    problems.push(`cell ${index}: ${kind}: ${text.trim().replace(/\s+/g, ' ').slice(0, 100)}`);
  const queryAll = selector => cell.node.querySelectorAll(selector);

  queryAll('mjx-merror').forEach(node => addProblem('MathJax error', node.dataset.mjxError ?? node.title));
  // MathJax prints an undefined macro in red, and does not throw.
  queryAll('mjx-assistive-mml mtext[mathcolor="red"]').forEach(node =>
    addProblem('unknown macro', node.textContent));
  queryAll('[data-mime-type="application/vnd.jupyter.stderr"], [data-mime-type="application/vnd.jupyter.error"]')
    .forEach(node => addProblem('error output', node.textContent.trim().split('\n').at(-1)));
  queryAll('.jupyter-widgets-error-widget').forEach(node => addProblem('widget error', node.textContent));

  queryAll('.jp-RenderedMarkdown, .jp-RenderedHTML, .jp-RenderedLatex, .mlr-lab').forEach(block => {
    const walker = document.createTreeWalker(block, NodeFilter.SHOW_TEXT);
    while (walker.nextNode()) {
      const {data, parentElement} = walker.currentNode;
      // MathJax gives an escaped dollar sign an element of its own; a price is not a problem either.
      const isEscaped = data === '$' && parentElement.matches('span');
      const isVerbatim = parentElement.closest('code, pre, style, mjx-container');
      if (/\$(?!\d)|\\[a-z]{2,}/.test(data) && !isEscaped && !isVerbatim) addProblem('raw TeX', data);
    }
  });

  // In a narrow window, code and equations are expected to scroll sideways. Labs are not.
  const noScrollSelector = innerWidth < 800 ? '.mlr-lab'
    : '.mlr-lab, .jp-RenderedMarkdown, .jp-OutputArea-output, .cm-scroller, pre, mjx-container[display]';
  const overflowPixels = Math.max(0, ...[...queryAll(noScrollSelector)]
    .filter(node => node.clientWidth).map(node => node.scrollWidth - node.clientWidth));
  if (overflowPixels > 4) addProblem(`too wide by ${overflowPixels} px`, cell.model.sharedModel.source);
  return problems;
})
