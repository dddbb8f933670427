// Turns the other files, which arrive as text, into modules and style sheets. They may not import in a circle.

export default function ({ data, setTriggerValue }) {
  const addresses = new Map();
  function address(name) {
    if (!addresses.has(name)) {
      const source = name.endsWith(".css") ? asModule(data[name]) : linked(data[name]);
      addresses.set(name, URL.createObjectURL(new Blob([source], { type: "text/javascript" })));
    }
    return addresses.get(name);
  }
  const linked = (source) => source.replace(/"\.\/(?:styles\/)?(\w+\.(?:js|css))";/g, (_, name) => `"${address(name)}";`);
  const asModule = (css) =>
    `const sheet = new CSSStyleSheet(); sheet.replaceSync(${JSON.stringify(css)}); export default sheet;`;

  const grid = (window.wsdgGrid ??= Promise.withResolvers());
  grid.rerunPage = () => setTriggerValue("decided", true);
  grid.resolve((grid.main ??= import(address("main.js"))));
}
