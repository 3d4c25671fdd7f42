import { Button } from "@mantine/core";
import { Compass, TriangleAlert } from "lucide-react";
import { Link, useRouteError } from "react-router";
import { messageOf } from "../api/queries.ts";
import { Empty } from "../parts/states.tsx";

const HOME = (
  <Button component={Link} to="/" variant="default">
    Go to the catalog
  </Button>
);

export const Lost = () => (
  <Empty Icon={Compass} title="There is nothing here" actions={HOME}>
    <title>Not found · xixo</title>
    The link may be wrong, or its item may have been forgotten.
  </Empty>
);

export const Broken = () => (
  <Empty Icon={TriangleAlert} title="This page could not be shown" actions={HOME}>
    {messageOf(useRouteError())}
  </Empty>
);
