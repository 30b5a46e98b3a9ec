// The API's answers, as far as the typed files read them. A test holds the fields to those of /openapi.json.

export type Stretch = { stream: string; start: number; end: number };
export type Span = [start: number, end: number];
export type TimedPlace = [time: number, left: number, top: number, width: number, height: number];

export interface Person {
  id: string;
  name: string | null;
  listed: boolean;
  hidden: boolean;
  not_a_face: boolean;
  watched: boolean;
  former: boolean;
  screen_time: number;
  still_time: number;
  appearances: number;
  last_seen: number | null;
  on_air: boolean;
  on_air_since: number | null;
  on_air_as_still: boolean;
  thumbnail: string | null;
  identity: string | null;
  shared_name: boolean;
  version: string;
}

export interface Stream {
  name: string;
  position: number;
  live: boolean;
  ended: boolean;
  heard_at: number;
  picture: string | null;
  on_air: Person[];
  on_air_total: number;
  unlisted_on_air: number;
}

export interface Cast {
  name: string;
  epoch: string;
  seq: number;
  people: number;
  streams: Stream[];
}

export interface People {
  total: number;
  next_offset: number | null;
  people: Person[];
}

export interface Timeline {
  start: number;
  end: number;
  people: Record<string, Span[]>;
  stills: Record<string, Span[]>;
  gaps: Span[];
}

export interface Then {
  label: string;
  thumbnail: string | null;
  hidden: boolean;
  not_a_face: boolean;
}

export interface TrailEntry {
  id: string;
  seq: number;
  action: string;
  by: string;
  at: number;
  person: string | null;
  others: string[];
  name: string | null;
  labels: Record<string, string>;
  then: Record<string, Then>;
  on: boolean | null;
  undoes: string | null;
  undone: boolean;
  undoable: boolean;
  refused: string | null;
  reason: string | null;
  automatic: boolean;
}

export interface Duplicate {
  person: Person;
  into: Person;
  similarity: number;
}

export interface Member {
  cast: string;
  person: Person;
  confidence: number;
  confirmed: boolean;
}

export interface GalleryPhoto {
  id: string;
  url: string | null;
  from_video: boolean;
}

export interface Identity {
  id: string;
  name: string | null;
  attributes: Record<string, string>;
  watched: boolean;
  screen_time: number;
  appearances: number;
  last_seen: number | null;
  on_air: boolean;
  thumbnail: string | null;
  people: Member[];
  photos: GalleryPhoto[];
  version: string;
}

export interface Identities {
  total: number;
  identities: Identity[];
}

export interface CastAppearance {
  id: string;
  cast: string;
  person: string;
  stream: string;
  start: number;
  end: number;
  thumbnail: string | null;
  confidence: number | null;
  still: boolean;
  frame: string | null;
  frame_time: number | null;
  clip: string | null;
}

/** In a report, an appearance is shown in the report's time zone, and with the seconds of it that count. */
export type ShownAppearance = CastAppearance & { zone?: string; seconds?: number };

export interface Appearance {
  start: number;
  thumbnail: string | null;
  frame: string | null;
  frame_time: number | null;
}

export interface Suggestion {
  person: Person;
  name: string;
  confidence: number;
  mentions: number;
  captions: number;
  evidence: Appearance[];
  source: "tags" | "screen";
  role: string | null;
}

export interface BoxedTrack {
  appearance: string;
  start: number;
  end: number;
  boxes: TimedPlace[];
}

export interface Boxed {
  person: Person;
  tracks: BoxedTrack[];
}

export interface Boxes {
  people: Boxed[];
}

export interface CastAppearances {
  total: number;
  appearances: CastAppearance[];
}

export interface Channel {
  cast: string;
  stream: string;
  spans: Span[];
  stills: Span[];
  screen_time: number;
}

export interface IdentityTimeline {
  start: number;
  end: number;
  channels: Channel[];
}

export interface Doubt {
  cast: string;
  person: Person;
  linked: boolean;
  confidence: number;
}

export interface LookAlike {
  cast: string;
  person: Person;
  accepted: boolean;
}

export interface IdentityMatch {
  identity: Identity;
  confidence: number;
}

export interface SearchedFace {
  box: [left: number, top: number, width: number, height: number] | null;
  matches: IdentityMatch[];
  near_misses: IdentityMatch[];
}

export interface DirectoryEntry {
  id: string;
  action: string;
  by: string;
  at: number;
  identity: string | null;
  other: string | null;
  labels: Record<string, string>;
  changed: boolean;
  undone: boolean;
  undoable: boolean;
  refused: string | null;
  reason: string | null;
  name: string | null;
  then: Record<string, Then>;
  watched: boolean | null;
  cast: string | null;
  person: string | null;
}

export interface DirectoryTrail {
  total: number;
  corrections: DirectoryEntry[];
}

export interface Enrolment {
  name: string;
  result: "changed" | "unchanged" | "confirm" | "refused" | "pending";
  identity: string | null;
  correction: string | null;
  reason: string | null;
  bad_faces: Record<string, string>;
}

export interface Alert {
  id: string;
  identity: string;
  name: string | null;
  cast: string;
  stream: string;
  person: string | null;
  start: number;
  at: number;
  confidence: number;
  thumbnail: string | null;
  still: boolean;
  late: boolean;
  retracted: boolean;
  acknowledged_by: string | null;
  acknowledged_at: number | null;
}

export interface Alerts {
  total: number;
  unread: number;
  alerts: Alert[];
}

export interface AirtimeQuery {
  start: number | null;
  end: number | null;
  zone: string;
  by: string[];
  cast: string[];
  channel: string[];
}

export interface AirtimeRow {
  identity: string | null;
  person: string | null;
  name: string | null;
  attributes: Record<string, string | null>;
  channel: string | null;
  programme: string | null;
  hour: string | null;
  day: string | null;
  seconds: number;
  appearances: number;
  behind: string;
}

export interface ChannelCoverage {
  channel: string;
  watched: number;
  gaps: Span[];
}

export interface AirtimeReport {
  query: AirtimeQuery;
  start: number | null;
  end: number | null;
  rows: AirtimeRow[];
  seconds: number;
  coverage: ChannelCoverage[];
  watched_share: number;
  statement: string[];
}

export interface CountedAppearance {
  id: string;
  name: string;
  cast: string;
  person: string;
  channel: string;
  programme: string | null;
  start: number;
  end: number;
  seconds: number;
  spans: Span[];
  still: boolean;
  confidence: number | null;
  thumbnail: string | null;
  frame: string | null;
  clip: string | null;
}

export interface CountedAppearances {
  total: number;
  appearances: CountedAppearance[];
}

export interface AirtimeChoices {
  channels: string[];
  attributes: Record<string, string[]>;
  programmes: string[];
  start: number | null;
  end: number | null;
}

export interface TakenChannel {
  channel: string;
  has_stream: boolean;
  programmes: number;
  breaks: number;
  covers: Span[];
}

export interface LeftOutRow {
  line: number;
  reason: string;
}

export interface ScheduleReceipt {
  channels: TakenChannel[];
  left_out: LeftOutRow[];
  left_out_total: number;
  notes: string[];
  pending: boolean;
}
