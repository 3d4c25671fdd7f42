import { Card, Center, Code, PasswordInput, Stack, Text, Title } from "@mantine/core";
import { useInputState } from "@mantine/hooks";
import { useMutation, useQuery } from "@tanstack/react-query";
import { useEffect } from "react";
import { useLocation, useNavigate } from "react-router";
import { clearAdditions } from "../adding/additions.ts";
import { client, dataOf } from "../api/client.ts";
import { queries, SESSION } from "../api/queries.ts";
import logo from "../logo.svg";
import { Form } from "../parts/actions.tsx";
import { Loaded, Problem, Waiting } from "../parts/states.tsx";
import { Shell } from "./shell.tsx";

async function signIn(body: { token: string } | { code: string }) {
  const reply = await dataOf(client.POST("/session", { body }));
  // The last person to sign in here may have been another tenant's.
  clearAdditions();
  queries.removeQueries({ predicate: ({ queryKey }) => queryKey[1] !== "/session" });
  queries.setQueryData(SESSION.queryKey, reply);
}

/** Shows the app to whoever is signed in, or comes with the code from the service's link. */
export function SignedIn() {
  const session = useQuery(SESSION);
  const code = new URLSearchParams(useLocation().hash.slice(1)).get("code");
  const navigate = useNavigate();
  const { mutate, isPending, error } = useMutation({ mutationFn: signIn });

  useEffect(() => {
    if (!code) return;
    mutate({ code });
    void navigate("/", { replace: true });
  }, [code, mutate, navigate]);

  if (code || isPending) return <Waiting />;
  return (
    <Loaded query={session}>
      {({ session }) => (session ? <Shell tenant={session.tenant} /> : <SignIn linkError={error} />)}
    </Loaded>
  );
}

function SignIn({ linkError }: { linkError: unknown }) {
  const [token, setToken] = useInputState("");
  return (
    <Center component="main" mih="100dvh" p="md">
      <title>Sign in · xixo</title>
      <Card w={400} p="xl" shadow="sm">
        <Stack>
          <img src={logo} alt="" width={44} height={44} />
          <Title>Sign in to xixo</Title>
          <Text c="dimmed" size="sm">
            Open the link that xixo printed when it started, or paste a token. The owner’s is in the file{" "}
            <Code>token</Code> in the data folder.
          </Text>
          <Problem error={linkError} />
          <Form verb="Sign in" action={() => signIn({ token })}>
            <PasswordInput
              label="Token"
              required
              withAsterisk={false}
              autoFocus
              autoComplete="current-password"
              value={token}
              onChange={setToken}
            />
          </Form>
        </Stack>
      </Card>
    </Center>
  );
}
