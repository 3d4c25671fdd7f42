alter table instance
  -- Nothing, sealed with the secret key. It tells a process whether it has that key.
  add key_check text,
  -- Where the staged files and xixo's own stores are, each with the mark that the service left there.
  add homes jsonb not null default '{}';
