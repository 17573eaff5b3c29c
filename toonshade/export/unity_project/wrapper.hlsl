//// structs
struct Attributes
{
    float4 vertex : POSITION;
    float3 normal : NORMAL;
    float4 tangent : TANGENT;
    float2 uv : TEXCOORD0;
    float2 uv2 : TEXCOORD1;
    float4 color : COLOR;
    UNITY_VERTEX_INPUT_INSTANCE_ID
};

struct Varyings
{
    float4 pos : SV_POSITION;
    float3 position : TEXCOORD0;
    float3 normal : TEXCOORD1;
    float4 tangent : TEXCOORD2;
    float4 uvs : TEXCOORD3;
    float4 color : TEXCOORD4;
    $more_varyings
    UNITY_VERTEX_INPUT_INSTANCE_ID
    UNITY_VERTEX_OUTPUT_STEREO
};

//// builtin includes
#include "UnityCG.cginc"
#include "Lighting.cginc"
#if !defined(SHADOWS_DEPTH) && !defined(SHADOWS_CUBE)
#include "AutoLight.cginc"
#else  // a pass that casts shadows receives none
#define SHADOW_COORDS(index)
#define TRANSFER_SHADOW(o)
#define SHADOW_ATTENUATION(i) 1.0
#endif

//// builtin
float3 EngineNormal(float3 normal) { return UnityObjectToWorldNormal(normal); }
float3 EngineLight() { return _WorldSpaceLightPos0.xyz; }
float3 EngineLightColor() { return _LightColor0.rgb; }
float3 EngineAmbient() { return ShadeSH9(half4(0.0, 0.0, 0.0, 1.0)); }
float EngineShadow(Varyings i) { return SHADOW_ATTENUATION(i); }

float3 EngineView(float3 position)
{
    return unity_OrthoParams.w != 0.0 ? UNITY_MATRIX_V[2].xyz : _WorldSpaceCameraPos - position;
}

float4 EngineCasterPosition(Attributes v, Varyings o)
{
    // The same pass draws the camera's depth texture, and only then is there no bias.
    bool hidden = _CastShadows == 0.0 && any(unity_LightShadowBias.xyz != 0.0);
    float4 biased = UnityApplyLinearShadowBias(UnityClipSpaceShadowCasterPos(v.vertex, v.normal));
    return hidden ? float4(2.0, 2.0, 2.0, 1.0) : biased;
}

//// urp includes
#include "Packages/com.unity.render-pipelines.universal/ShaderLibrary/Core.hlsl"
#include "Packages/com.unity.render-pipelines.universal/ShaderLibrary/Lighting.hlsl"

//// urp
float3 _LightDirection;  // URP sets these two for each light that casts shadows
float3 _LightPosition;

float3 EngineNormal(float3 normal) { return TransformObjectToWorldNormal(normal); }
float3 EngineLight() { return GetMainLight().direction; }
float3 EngineLightColor() { return GetMainLight().color; }
float3 EngineAmbient() { return SampleSH(half3(0.0, 0.0, 0.0)); }
float3 EngineView(float3 position) { return GetWorldSpaceNormalizeViewDir(position); }

float EngineShadow(Varyings i)
{
#if defined(_MAIN_LIGHT_SHADOWS_SCREEN) && !defined(_SURFACE_TYPE_TRANSPARENT)
    float4 coord = ComputeScreenPos(TransformWorldToHClip(i.position));
#else
    float4 coord = TransformWorldToShadowCoord(i.position);
#endif
    return lerp(GetMainLight(coord).shadowAttenuation, 1.0, GetMainLightShadowFade(i.position));
}

float4 EngineCasterPosition(Attributes v, Varyings o)
{
#if defined(_CASTING_PUNCTUAL_LIGHT_SHADOW)
    float3 light = normalize(_LightPosition - o.position);
#else
    float3 light = _LightDirection;
#endif
    float4 biased = TransformWorldToHClip(ApplyShadowBias(o.position, o.normal, light));
#if UNITY_REVERSED_Z
    biased.z = min(biased.z, UNITY_NEAR_CLIP_VALUE * biased.w);
#else
    biased.z = max(biased.z, UNITY_NEAR_CLIP_VALUE * biased.w);
#endif
    return _CastShadows == 0.0 ? float4(2.0, 2.0, 2.0, 1.0) : biased;
}

//// surface
// Unity's importers negate X to make a model left-handed. The look gets the original back.
float3 RightHanded(float3 v) { return float3(-v.x, v.y, v.z); }
float3 Direction(float3 v) { return ts_normalize(RightHanded(v)); }

Surface MakeSurface(Varyings i, bool front)
{
    Surface s;
    s.normal = Direction(front ? i.normal : -i.normal);
    s.view = Direction(EngineView(i.position));
    s.light = Direction(EngineLight());
    s.light_color = EngineLightColor();
    s.ambient = EngineAmbient();
    s.shadow = 1.0;
    s.right = Direction(mul((float3x3)UNITY_MATRIX_M, float3(-1.0, 0.0, 0.0)));
    s.up = Direction(mul((float3x3)UNITY_MATRIX_M, float3(0.0, 1.0, 0.0)));
    s.forward = Direction(mul((float3x3)UNITY_MATRIX_M, float3(0.0, 0.0, 1.0)));
    s.position = RightHanded(i.position);
    s.uv = float2(i.uvs.x, 1.0 - i.uvs.y);  // the look has v = 0 at the top
    s.uv2 = float2(i.uvs.z, 1.0 - i.uvs.w);
    float3 tangent = RightHanded(i.tangent.xyz);
    s.tangent = ts_normalize(tangent - dot(tangent, s.normal) * s.normal);
    s.tangent_sign = -i.tangent.w;
    s.vertex_color = i.color;
    s.front_facing = float(front);
    s.time = _Time.y;
    $more_surface
    return s;
}

// The look wants cast shadows alone, but Unity's also darken all that is turned from the light.
float CastShadow(Varyings i, Surface s)
{
    float shadow = lerp(1.0, EngineShadow(i), _ReceiveShadows);
    return dot(s.normal, s.light) > 0.0 ? shadow : 1.0;
}

Varyings Vertex(Attributes v)
{
    Varyings o = (Varyings)0;
    UNITY_SETUP_INSTANCE_ID(v);
    UNITY_TRANSFER_INSTANCE_ID(v, o);
    UNITY_INITIALIZE_VERTEX_OUTPUT_STEREO(o);
    o.position = mul(UNITY_MATRIX_M, float4(v.vertex.xyz, 1.0)).xyz;
    o.pos = mul(UNITY_MATRIX_VP, float4(o.position, 1.0));
    o.normal = EngineNormal(v.normal);
    o.tangent.xyz = mul((float3x3)UNITY_MATRIX_M, v.tangent.xyz);
    o.tangent.w = v.tangent.w * unity_WorldTransformParams.w;
    o.uvs = float4(v.uv, v.uv2);
    o.color = v.color;
    $more_vertex
    return o;
}

Varyings CasterVertex(Attributes v)
{
    Varyings o = Vertex(v);
    o.pos = EngineCasterPosition(v, o);
    return o;
}

//// outline
Varyings OutlineVertex(Attributes v)
{
    Varyings o = Vertex(v);
    float width = toonshade_outline_width(MakeSurface(o, true));
    $to_world_units
    o.position += o.normal * width;
    o.pos = mul(UNITY_MATRIX_VP, float4(o.position, 1.0));
    return o;
}

//// in pixels
width /= _ScreenParams.y;

//// on screen
width *= 2.0 * o.pos.w / abs(UNITY_MATRIX_P[1][1]);  // from picture heights to world units
// Toward the sides of the picture, perspective would stretch the line.
float3 n = mul((float3x3)UNITY_MATRIX_V, o.normal);
float3 ray = normalize(mul((float3x3)UNITY_MATRIX_V, EngineView(o.position)));
float2 sideways = n.xy - ray.xy * (n.z / max(ray.z, 0.001));
width *= sqrt((1.001 - dot(n, ray) * dot(n, ray)) / (0.001 + dot(sideways, sideways)));

//// normals
float3 normal = RightHanded(s.normal);  // the mirror undoes itself
#if defined(_GBUFFER_NORMALS_OCT)
return float4(PackFloat2To888(saturate(PackNormalOctQuadEncode(normal) * 0.5 + 0.5)), 0.0);
#else
return float4(normal, 0.0);
#endif
