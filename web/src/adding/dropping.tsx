import { useWindowEvent } from "@mantine/hooks";
import { Upload } from "lucide-react";
import { useDropzone } from "react-dropzone";
import { say } from "../api/queries.ts";
import { Empty } from "../parts/states.tsx";
import classes from "./adding.module.css";
import { addFiles } from "./additions.ts";

/** Takes files and folders that are dropped or pasted anywhere on the page. */
export function Dropping() {
  const { getRootProps, isDragGlobal, isProcessing } = useDropzone({
    onDrop: (files) => (files.length > 0 ? addFiles(files) : say("There are no files in that.")),
    onError: ({ message }) => say(`That could not be read: ${message}`),
    noClick: true,
    noKeyboard: true,
  });
  useWindowEvent("paste", ({ clipboardData, target }) => {
    // Office programs put a picture of the copied text beside the text.
    const typing = (target as Element).matches("input, textarea");
    if (clipboardData && !typing) addFiles([...clipboardData.files]);
  });

  // A second drop would make the library abandon the first without a word, so none is taken meanwhile.
  if (isProcessing) {
    return (
      <div className={classes.curtain}>
        <Empty Icon={Upload} title="Listing the files…">
          Drop more when this is done.
        </Empty>
      </div>
    );
  }
  return (
    <div {...getRootProps({ className: classes.curtain, hidden: !isDragGlobal })}>
      <Empty Icon={Upload} title="Drop to add">
        Files and whole folders are read, and can be searched straight away.
      </Empty>
    </div>
  );
}
