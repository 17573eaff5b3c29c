float4 _MainLightPosition, _MainLightColor;

struct Light
{
    half3 direction;
    half3 color;
    half shadowAttenuation;
};

Light GetMainLight()
{
    Light light = {_MainLightPosition.xyz, _MainLightColor.rgb, 1.0};
    return light;
}

Light GetMainLight(float4 coord)
{
    Light light = GetMainLight();
#if defined(_MAIN_LIGHT_SHADOWS)
    light.shadowAttenuation = TestShadow(coord.xyz);
#endif
    return light;
}

float4 TransformWorldToShadowCoord(float3 p) { return float4(p, 0.0); }
half GetMainLightShadowFade(float3 p) { return 0.0; }
half3 SampleSH(half3 n) { return TestAmbient(n); }
float3 ApplyShadowBias(float3 p, float3 normal, float3 light) { return p; }
