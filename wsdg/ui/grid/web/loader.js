// Turns the other files, which arrive as text, into modules. They may not import in a circle.

export default function ({ data, setTriggerValue }) {
  const addresses = {};
  const linked = (source) => source.replace(/"\.\/(\w+\.js)";/g, (_, name) => `"${address(name)}";`);
  const address = (name) =>
    (addresses[name] ??= URL.createObjectURL(new Blob([linked(data[name])], { type: "text/javascript" })));

  const grid = (window.wsdgGrid ??= Promise.withResolvers());
  grid.rerunPage = () => setTriggerValue("decided", true);
  grid.resolve((grid.main ??= import(address("main.js"))));
}
