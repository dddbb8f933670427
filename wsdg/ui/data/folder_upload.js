// Packs a folder that is dropped on, or picked in, an uploader of the Data page; see folder_upload.py.
function packFolders(partBytes) {
  if (window.packsFolders) return;
  window.packsFolders = true;
  const isOurs = (event) => event.target.closest?.('[class*="st-key-data-f"]');

  async function filesIn(entry) {
    if (entry.isFile) return [[entry.fullPath.slice(1), await new Promise((done, fail) => entry.file(done, fail))]];
    const reader = entry.createReader();
    let files = [];
    for (let some; (some = await new Promise((done, fail) => reader.readEntries(done, fail))).length; ) {
      files = files.concat(...(await Promise.all(some.map(filesIn))));
    }
    return files;
  }

  function packed(files) {
    const parts = [[]];
    let bytes = 0;
    for (const named of files) {
      if (bytes && bytes + named[1].size > partBytes) {
        parts.push([]);
        bytes = 0;
      }
      bytes += named[1].size;
      parts.at(-1).push(named);
    }
    const transfer = new DataTransfer();
    for (const part of files.length ? parts : []) {
      const index = JSON.stringify(part.map(([path, file]) => [path, file.size]));
      const name = `${part[0][0].split("/")[0]} (${part.length} files).wsdg-folder`;
      transfer.items.add(new File([index, "\n", ...part.map(([, file]) => file)], name));
    }
    return transfer;
  }

  async function onDrop(event) {
    const entries = [...event.dataTransfer.items].map((item) => item.webkitGetAsEntry()).filter(Boolean);
    if (!isOurs(event) || !entries.some((entry) => entry.isDirectory)) return;
    event.preventDefault();
    event.stopPropagation();
    const zone = event.target.closest("section");
    try {
      const dataTransfer = packed((await Promise.all(entries.map(filesIn))).flat());
      zone.dispatchEvent(new DragEvent("drop", { bubbles: true, cancelable: true, dataTransfer }));
    } catch (error) {
      alert(`The folder cannot be read (${error.message}). Pack it as a zip, or name its path.`);
    }
  }

  function onPick(event) {
    if (!isOurs(event) || !event.target.files?.[0]?.webkitRelativePath) return;
    event.target.files = packed([...event.target.files].map((file) => [file.webkitRelativePath, file])).files;
  }

  document.addEventListener("drop", onDrop, true);
  document.addEventListener("change", onPick, true);
}
