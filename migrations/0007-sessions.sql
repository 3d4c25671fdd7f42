-- A browser that is signed in, or the code in a link that will sign one in. It acts as the token with this hash, so
-- it ends when that token is revoked or replaced.
create table sessions (
  hash text primary key,
  tenant_id bigint not null default current_tenant() references tenants,
  kind text not null,
  token_hash text not null,
  expires_at timestamptz not null
);

-- With no policy and no grant, only the look-up of a token can read it.
alter table sessions enable row level security;
